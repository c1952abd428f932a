problem:
  id: PROB-002
  version: 1
  name: Mean
  difficulty: trivial
  domain: math
  description: |
    Return the arithmetic mean of the numbers, or 0.0 if there are none.
  constraints:
    - The list has at most 1000 items.
  signature:
    function_name: mean
    inputs:
      - { name: numbers, type: "List[Float]" }
    output: { name: result, type: "Float" }
  examples:
    visible:
      - input: [[1.0, 2.0]]
        output: 1.5
      - input: [[2.5, 3.5, 6.0]]
        output: 4.0
    hidden:
      - input: [[]]
        output: 0.0
      - input: [[0.1]]
        output: 0.1
      - input: [[0.1, 0.2, 0.4]]
        output: 0.23333333333333336
      - input: [[-1.5, 0.0, -4.0]]
        output: -1.8333333333333333
      - input: [[1000000.25, 3.0, 7.5]]
        output: 333336.9166666667
  canonical_solutions:
    python: |
      def mean(numbers: list[float]) -> float:
          return sum(numbers) / len(numbers) if numbers else 0.0
    geno: |
      func mean(numbers: List[Float]) -> Float
          requires length(numbers) <= 1000
          ensures length(numbers) > 0 or result == 0.0
          example [1.0, 2.0] -> 1.5
          let total: Float = fold(list: numbers, initial: 0.0, reducer: fn(a: Float, b: Float) -> a + b)
          return total / int_to_float(max(1, length(numbers)))
      end func
  metadata:
    constructs_tested: [float, list, conditional]
