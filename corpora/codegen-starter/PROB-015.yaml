problem:
  id: PROB-015
  version: 1
  name: Sublists
  difficulty: easy
  domain: recursion
  description: |
    Return every list that can be made by leaving out none, some or all of the numbers.
    Each keeps the order of the input. The lists themselves may come in any order.
  constraints:
    - There are at most 8 numbers, all different.
  signature:
    function_name: sublists
    inputs:
      - { name: numbers, type: "List[Int]" }
    output: { name: result, type: "List[List[Int]]" }
  unordered: true
  examples:
    visible:
      - input: [[1, 2]]
        output: [[], [2], [1], [1, 2]]
      - input: [[9, 4]]
        output: [[], [4], [9], [9, 4]]
    hidden:
      - input: [[]]
        output: [[]]
      - input: [[0]]
        output: [[], [0]]
      - input: [[3, -1, 2]]
        output: [[], [2], [-1], [-1, 2], [3], [3, 2], [3, -1], [3, -1, 2]]
      - input: [[1000, 1, -1000, 7]]
        output: [[], [7], [-1000], [-1000, 7], [1], [1, 7], [1, -1000], [1, -1000, 7], [1000], [1000, 7], [1000, -1000], [1000, -1000, 7], [1000, 1], [1000, 1, 7], [1000, 1, -1000], [1000, 1, -1000, 7]]
  canonical_solutions:
    python: |
      def sublists(numbers: list[int]) -> list[list[int]]:
          if not numbers:
              return [[]]
          rest = sublists(numbers[1:])
          return rest + [[numbers[0], *others] for others in rest]
    geno: |
      func sublists(numbers: List[Int]) -> List[List[Int]]
          requires length(numbers) <= 8
          ensures length(result) == 2 ** length(numbers)
          example [1] -> [[1], []]
          if length(numbers) == 0 then
              return [[]]
          end if
          let rest: List[List[Int]] = sublists(tail(numbers))
          let longer: List[List[Int]] = map(rest, fn(others: List[Int]) -> concat([head(numbers)], others))
          return concat(longer, rest)
      end func
  metadata:
    constructs_tested: [recursion, nested list]
