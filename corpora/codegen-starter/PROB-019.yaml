problem:
  id: PROB-019
  version: 1
  name: Wildcards
  difficulty: easy
  domain: matching
  description: |
    Return whether the pattern matches the whole text. In a pattern, "?" stands for one
    character, "*" for a run of zero or more, and every other character for itself.
  constraints:
    - The pattern and the text have at most 100 characters each.
  signature:
    function_name: matches
    inputs:
      - { name: pattern, type: "String" }
      - { name: text, type: "String" }
    output: { name: result, type: "Bool" }
  examples:
    visible:
      - input: ["*.t?t", "notes.txt"]
        output: true
      - input: ["a?", "abc"]
        output: false
    hidden:
      - input: ["", ""]
        output: true
      - input: ["*", ""]
        output: true
      - input: ["?", ""]
        output: false
      - input: ["a.c", "abc"]
        output: false
      - input: ["[a]", "[a]"]
        output: true
      - input: ["*ab*b", "aabxab"]
        output: true
      - input: ["*a*a*a*a*a*a*a*a*a*a*b", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"]
        output: false
  canonical_solutions:
    python: |
      def matches(pattern: str, text: str) -> bool:
          ends = {0}
          for symbol in pattern:
              if symbol == "*" and ends:
                  ends = set(range(min(ends), len(text) + 1))
              else:
                  ends = {at + 1 for at in ends if at < len(text) and symbol in ("?", text[at])}
          return len(text) in ends
    geno: |
      func advance(ends: List[Int], symbol: String, letters: List[String]) -> List[Int]
          example [0], "?", ["a"] -> [1]
          if length(ends) == 0 then
              return []
          end if
          if symbol == "*" then
              return range(head(ends), length(letters) + 1)
          end if
          var moved: List[Int] = []
          for at: Int in ends do
              if at < length(letters) then
                  if symbol == "?" or symbol == letters[at] then
                      moved = append(moved, at + 1)
                  end if
              end if
          end for
          return moved
      end func

      func matches(pattern: String, text: String) -> Bool
          requires length(pattern) <= 100 and length(text) <= 100
          ensures pattern != "*" or result
          example "*.t?t", "notes.txt" -> true
          example "a?", "abc" -> false
          let letters: List[String] = to_chars(text)
          var ends: List[Int] = [0]
          for symbol: String in to_chars(pattern) do
              ends = advance(ends: ends, symbol: symbol, letters: letters)
          end for
          return contains(ends, length(letters))
      end func
  metadata:
    constructs_tested: [string, loop, state]
