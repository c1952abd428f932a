problem:
  id: PROB-003
  version: 1
  name: Initials
  difficulty: trivial
  domain: strings
  description: |
    Return the first character of each word, in upper case and joined together.
    Words are separated by one or more spaces.
  constraints:
    - The text has at most 1000 characters, all ASCII.
  signature:
    function_name: initials
    inputs:
      - { name: text, type: "String" }
    output: { name: result, type: "String" }
  examples:
    visible:
      - input: ["portable network graphics"]
        output: "PNG"
      - input: ["Hello world"]
        output: "HW"
    hidden:
      - input: [""]
        output: ""
      - input: ["x"]
        output: "X"
      - input: ["  two   gaps "]
        output: "TG"
      - input: ["3 blind mice"]
        output: "3BM"
      - input: ["the quick brown fox jumps over the lazy dog and runs far away"]
        output: "TQBFJOTLDARFA"
  canonical_solutions:
    python: |
      def initials(text: str) -> str:
          return "".join(word[0].upper() for word in text.split())
    geno: |
      func initials(text: String) -> String
          requires length(text) <= 1000
          ensures length(result) <= length(text)
          example "Hello world" -> "HW"
          let words: List[String] = filter(split(text, " "), fn(w: String) -> w != "")
          return to_upper(join(map(words, fn(w: String) -> head(to_chars(w))), ""))
      end func
  metadata:
    constructs_tested: [string, split, join]
