problem:
  id: PROB-001
  version: 1
  name: Count above a limit
  difficulty: trivial
  domain: arrays
  description: |
    Return how many numbers in the list are greater than the limit.
  constraints:
    - The list has at most 1000 items.
  signature:
    function_name: count_above
    inputs:
      - { name: numbers, type: "List[Int]" }
      - { name: limit, type: "Int" }
    output: { name: result, type: "Int" }
  examples:
    visible:
      - input: [[1, 5, 7], 4]
        output: 2
      - input: [[2, 2, 3], 2]
        output: 1
    hidden:
      - input: [[], 0]
        output: 0
      - input: [[9], 9]
        output: 0
      - input: [[-3, -1, 0], -2]
        output: 2
      - input: [[0, 0, 1], 0]
        output: 1
      - input: [[-50, -13, 24, -40, -3, 34, -30, 7, 44, -20, 17, -47, -10, 27, -37, 0, 37, -27, 10, 47, -17, 20, -44, -7, 30, -34, 3, 40, -24, 13, 50, -14, 23, -41, -4, 33, -31, 6, 43, -21, 16, -48, -11, 26, -38, -1, 36, -28, 9, 46, -18, 19, -45, -8, 29, -35, 2, 39, -25, 12], 10]
        output: 23
  canonical_solutions:
    python: |
      def count_above(numbers: list[int], limit: int) -> int:
          return sum(1 for number in numbers if number > limit)
    geno: |
      func count_above(numbers: List[Int], limit: Int) -> Int
          requires length(numbers) <= 1000
          ensures result >= 0
          example [1, 5, 7], 4 -> 2
          return length(filter(numbers, fn(n: Int) -> n > limit))
      end func
  metadata:
    constructs_tested: [list, comparison]
