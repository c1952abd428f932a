problem:
  id: PROB-012
  version: 1
  name: Insertion point
  difficulty: easy
  domain: searching
  description: |
    The list is in ascending order. Return the lowest position, counted from 0, at which
    the value could be inserted so that the list stays in order.
  constraints:
    - The list has at most 1000 items.
  signature:
    function_name: insertion_point
    inputs:
      - { name: numbers, type: "List[Int]" }
      - { name: value, type: "Int" }
    output: { name: result, type: "Int" }
  examples:
    visible:
      - input: [[1, 3, 5], 4]
        output: 2
      - input: [[1, 3, 5], 9]
        output: 3
    hidden:
      - input: [[], 3]
        output: 0
      - input: [[2], 2]
        output: 0
      - input: [[-4, -4, 0, 0, 6], 0]
        output: 2
      - input: [[-2, 1], -7]
        output: 0
      - input: [[-50, -48, -47, -45, -44, -41, -40, -38, -37, -35, -34, -31, -30, -28, -27, -25, -24, -21, -20, -18, -17, -14, -13, -11, -10, -8, -7, -4, -3, -1, 0, 2, 3, 6, 7, 9, 10, 12, 13, 16, 17, 19, 20, 23, 24, 26, 27, 29, 30, 33, 34, 36, 37, 39, 40, 43, 44, 46, 47, 50], 17]
        output: 40
  canonical_solutions:
    python: |
      from bisect import bisect_left


      def insertion_point(numbers: list[int], value: int) -> int:
          return bisect_left(numbers, value)
    geno: |
      func insertion_point(numbers: List[Int], value: Int) -> Int
          requires length(numbers) <= 1000
          ensures result >= 0 and result <= length(numbers)
          example [1, 3, 5], 4 -> 2
          var low: Int = 0
          var high: Int = length(numbers)
          while low < high do
              let middle: Int = (low + high) / 2
              if numbers[middle] < value then
                  low = middle + 1
              else
                  high = middle
              end if
          end while
          return low
      end func
  metadata:
    constructs_tested: [loop, indexing, comparison]
