problem:
  id: PROB-014
  version: 1
  name: Merge ranges
  difficulty: easy
  domain: sorting
  description: |
    Each range is a list of its start and its end, both included. Merge the ranges that
    share a point, and return the result in ascending order.
  constraints:
    - The list has at most 1000 items.
    - No range starts after its end.
  signature:
    function_name: merge_ranges
    inputs:
      - { name: ranges, type: "List[List[Int]]" }
    output: { name: result, type: "List[List[Int]]" }
  examples:
    visible:
      - input: [[[1, 3], [2, 6], [8, 9]]]
        output: [[1, 6], [8, 9]]
      - input: [[[5, 6], [1, 2]]]
        output: [[1, 2], [5, 6]]
    hidden:
      - input: [[]]
        output: []
      - input: [[[0, 0]]]
        output: [[0, 0]]
      - input: [[[1, 4], [4, 5], [6, 7]]]
        output: [[1, 5], [6, 7]]
      - input: [[[-1, 2], [-9, 10], [3, 4]]]
        output: [[-9, 10]]
      - input: [[[5000, 9000], [1, 2], [100, 5000], [2, 3]]]
        output: [[1, 3], [100, 9000]]
  canonical_solutions:
    python: |
      def merge_ranges(ranges: list[list[int]]) -> list[list[int]]:
          merged: list[list[int]] = []
          for start, stop in sorted(ranges):
              if merged and start <= merged[-1][1]:
                  merged[-1][1] = max(merged[-1][1], stop)
              else:
                  merged.append([start, stop])
          return merged
    geno: |
      func merge_ranges(ranges: List[List[Int]]) -> List[List[Int]]
          requires all(ranges, fn(r: List[Int]) -> r[0] <= r[1])
          ensures length(result) <= length(ranges)
          example [[1, 3], [2, 6], [8, 9]] -> [[1, 6], [8, 9]]
          var merged: List[List[Int]] = []
          for next: List[Int] in sort_by(ranges, fn(r: List[Int]) -> r[0]) do
              let last: Int = length(merged) - 1
              if last >= 0 and next[0] <= merged[last][1] then
                  let joined: List[Int] = [merged[last][0], max(merged[last][1], next[1])]
                  merged = set_at(list: merged, index: last, value: joined)
              else
                  merged = append(merged, next)
              end if
          end for
          return merged
      end func
  metadata:
    constructs_tested: [sorting, nested list]
