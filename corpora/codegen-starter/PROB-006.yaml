problem:
  id: PROB-006
  version: 1
  name: First repeat
  difficulty: easy
  domain: arrays
  description: |
    Reading the list from the left, return the first number that has appeared before.
    If no number is repeated, there is no result.
  constraints:
    - The list has at most 1000 items.
  signature:
    function_name: first_repeat
    inputs:
      - { name: numbers, type: "List[Int]" }
    output: { name: result, type: "Option[Int]" }
  examples:
    visible:
      - input: [[3, 1, 4, 1, 3]]
        output: {"Some": 1}
      - input: [[1, 2, 3]]
        output: "None"
    hidden:
      - input: [[]]
        output: "None"
      - input: [[5]]
        output: "None"
      - input: [[0, 7, 0]]
        output: {"Some": 0}
      - input: [[-2, 2, -2, 2]]
        output: {"Some": -2}
      - input: [[-50, -13, 24, -40, -3, 34, -30, 7, 44, -20, 17, -47, -10, 27, -37, 0, 37, -27, 10, 47, -17, 20, -44, -7, 30, -34, 3, 40, -24, 13, 50, -14, 23, -41, -4, 33, -31, 6, 43, -21, 16, -48, -11, 26, -38, -1, 36, -28, 9, 46, -18, 19, -45, -8, 29, -35, 2, 39, -25, 12, -48]]
        output: {"Some": -48}
  canonical_solutions:
    python: |
      def first_repeat(numbers: list[int]) -> int | None:
          seen: set[int] = set()
          for number in numbers:
              if number in seen:
                  return number
              seen.add(number)
          return None
    geno: |
      func first_repeat(numbers: List[Int]) -> Option[Int]
          requires length(numbers) <= 1000
          ensures is_none(result) or contains(numbers, unwrap(result))
          example [3, 1, 4, 1, 3] -> Some(1)
          var seen: List[Int] = []
          for number: Int in numbers do
              if contains(seen, number) then
                  return Some(number)
              end if
              seen = append(seen, number)
          end for
          return None
      end func
  metadata:
    constructs_tested: [option, list, early return]
