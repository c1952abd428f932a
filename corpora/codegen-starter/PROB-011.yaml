problem:
  id: PROB-011
  version: 1
  name: Pair with a sum
  difficulty: easy
  domain: arrays
  description: |
    Return two different positions, counted from 0, whose numbers add up to the target.
    Any valid pair will do. If there is none, return an empty list.
  constraints:
    - The list has at most 1000 items.
  signature:
    function_name: pair_with_sum
    inputs:
      - { name: numbers, type: "List[Int]" }
      - { name: target, type: "Int" }
    output: { name: result, type: "List[Int]" }
  checker: |
    def accept(numbers: list[int], target: int, result: list[int]) -> bool:
        places = range(len(numbers))
        pairs = [[i, j] for i in places for j in places if i != j and numbers[i] + numbers[j] == target]
        return result in pairs if pairs else result == []
  examples:
    visible:
      - input: [[2, 7, 11], 9]
        output: [0, 1]
      - input: [[1, 2], 5]
        output: []
    hidden:
      - input: [[], 0]
        output: []
      - input: [[4], 8]
        output: []
      - input: [[1, 3, 2, 2], 4]
        output: [0, 1]
      - input: [[-5, 0, 5, 0], 0]
        output: [0, 2]
      - input: [[-50, -13, 24, -40, -3, 34, -30, 7, 44, -20, 17, -47, -10, 27, -37, 0, 37, -27, 10, 47, -17, 20, -44, -7, 30, -34, 3, 40, -24, 13, 50, -14, 23, -41, -4, 33, -31, 6, 43, -21, 16, -48, -11, 26, -38, -1, 36, -28, 9, 46, -18, 19, -45, -8, 29, -35, 2, 39, -25, 12], 93]
        output: [30, 38]
  canonical_solutions:
    python: |
      def pair_with_sum(numbers: list[int], target: int) -> list[int]:
          seen: dict[int, int] = {}
          for position, number in enumerate(numbers):
              if target - number in seen:
                  return [seen[target - number], position]
              seen[number] = position
          return []
    geno: |
      func pair_with_sum(numbers: List[Int], target: Int) -> List[Int]
          requires length(numbers) <= 1000
          ensures length(result) == 0 or numbers[result[0]] + numbers[result[1]] == target
          example [2, 7, 11], 9 -> [0, 1]
          for first: Int in range(0, length(numbers)) do
              for second: Int in range(first + 1, length(numbers)) do
                  if numbers[first] + numbers[second] == target then
                      return [first, second]
                  end if
              end for
          end for
          return []
      end func
  metadata:
    constructs_tested: [list, nested loop, indexing]
