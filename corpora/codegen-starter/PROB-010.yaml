problem:
  id: PROB-010
  version: 1
  name: Run lengths
  difficulty: easy
  domain: strings
  description: |
    Replace each run of equal characters by the character and the length of the run.
    A run of one character is left as it is.
  constraints:
    - The text has at most 1000 characters, all letters.
  signature:
    function_name: run_lengths
    inputs:
      - { name: text, type: "String" }
    output: { name: result, type: "String" }
  examples:
    visible:
      - input: ["aaabcc"]
        output: "a3bc2"
      - input: ["xyz"]
        output: "xyz"
    hidden:
      - input: [""]
        output: ""
      - input: ["q"]
        output: "q"
      - input: ["aabbaa"]
        output: "a2b2a2"
      - input: ["aAA"]
        output: "aA2"
      - input: ["zzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzy"]
        output: "z52y"
  canonical_solutions:
    python: |
      from itertools import groupby


      def run_lengths(text: str) -> str:
          runs = ((letter, len(list(run))) for letter, run in groupby(text))
          return "".join(letter if size == 1 else f"{letter}{size}" for letter, size in runs)
    geno: |
      func run_lengths(text: String) -> String
          requires length(text) <= 1000
          ensures length(result) <= length(text)
          example "aaabcc" -> "a3bc2"
          let letters: List[String] = to_chars(text)
          var packed: String = ""
          var start: Int = 0
          for at: Int in range(1, length(letters) + 1) do
              if at == length(letters) or letters[at] != letters[start] then
                  packed = packed + letters[start]
                  if at - start > 1 then
                      packed = packed + to_string(at - start)
                  end if
                  start = at
              end if
          end for
          return packed
      end func
  metadata:
    constructs_tested: [string, loop, state]
