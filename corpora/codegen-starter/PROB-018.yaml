problem:
  id: PROB-018
  version: 1
  name: Edit distance
  difficulty: easy
  domain: dp
  description: |
    Return the fewest changes that turn the first text into the second. A change inserts,
    deletes or replaces one character.
  constraints:
    - Each text has at most 100 characters.
  signature:
    function_name: edit_distance
    inputs:
      - { name: source, type: "String" }
      - { name: target, type: "String" }
    output: { name: result, type: "Int" }
  examples:
    visible:
      - input: ["cart", "cat"]
        output: 1
      - input: ["flaw", "lawn"]
        output: 2
    hidden:
      - input: ["", ""]
        output: 0
      - input: ["a", ""]
        output: 1
      - input: ["", "abc"]
        output: 3
      - input: ["ab", "ba"]
        output: 2
      - input: ["pack my box with five dozen liquor jugs and then go home", "black box of five jugs"]
        output: 39
  canonical_solutions:
    python: |
      def edit_distance(source: str, target: str) -> int:
          above = list(range(len(target) + 1))
          for old in source:
              row = [above[0] + 1]
              for at, new in enumerate(target):
                  row.append(min(row[at] + 1, above[at + 1] + 1, above[at] + (old != new)))
              above = row
          return above[-1]
    geno: |
      func edit_distance(source: String, target: String) -> Int
          requires length(source) <= 100 and length(target) <= 100
          ensures result <= max(length(source), length(target))
          example "cart", "cat" -> 1
          let wanted: List[String] = to_chars(target)
          var above: List[Int] = range(0, length(wanted) + 1)
          for old: String in to_chars(source) do
              var row: List[Int] = [above[0] + 1]
              for at: Int in range(0, length(wanted)) do
                  var cost: Int = above[at]
                  if old != wanted[at] then
                      cost = 1 + math_min(cost, math_min(row[at], above[at + 1]))
                  end if
                  row = append(row, cost)
              end for
              above = row
          end for
          return above[length(wanted)]
      end func
  metadata:
    constructs_tested: [string, table, nested loop]
