problem:
  id: PROB-013
  version: 1
  name: Common values
  difficulty: easy
  domain: searching
  description: |
    Return the numbers that are in both lists, each once and in any order.
  constraints:
    - Each list has at most 1000 items.
  signature:
    function_name: common_values
    inputs:
      - { name: left, type: "List[Int]" }
      - { name: right, type: "List[Int]" }
    output: { name: result, type: "List[Int]" }
  unordered: true
  examples:
    visible:
      - input: [[1, 2, 3], [3, 2, 9]]
        output: [2, 3]
      - input: [[4], [5, 6]]
        output: []
    hidden:
      - input: [[], [1]]
        output: []
      - input: [[0], [0]]
        output: [0]
      - input: [[2, 2, -1], [-1, 2, 2]]
        output: [-1, 2]
      - input: [[8, 1, 5], [5, 8, 1]]
        output: [1, 5, 8]
      - input: [[-50, -13, 24, -40, -3, 34, -30, 7, 44, -20, 17, -47, -10, 27, -37, 0, 37, -27, 10, 47, -17, 20, -44, -7, 30, -34, 3, 40, -24, 13, 50, -14, 23, -41, -4, 33, -31, 6, 43, -21, 16, -48, -11, 26, -38, -1, 36, -28, 9, 46, -18, 19, -45, -8, 29, -35, 2, 39, -25, 12], [50, -50, 24, 1000, -13]]
        output: [-50, -13, 24, 50]
  canonical_solutions:
    python: |
      def common_values(left: list[int], right: list[int]) -> list[int]:
          return sorted(set(left) & set(right))
    geno: |
      func common_values(left: List[Int], right: List[Int]) -> List[Int]
          requires length(left) <= 1000 and length(right) <= 1000
          ensures length(result) <= length(left)
          example [1, 2, 3], [3, 2, 9] -> [2, 3]
          var both: List[Int] = []
          for number: Int in left do
              if contains(right, number) and not contains(both, number) then
                  both = append(both, number)
              end if
          end for
          return both
      end func
  metadata:
    constructs_tested: [list, membership]
