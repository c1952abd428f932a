problem:
  id: PROB-016
  version: 1
  name: Arithmetic
  difficulty: hard
  domain: recursion
  description: |
    Work out an expression of whole numbers, the binary operators +, - and *, and round brackets.
    Multiplication binds more tightly, and operators of equal strength apply from the left.
    There are no spaces and no signs before numbers. If the text is not such an expression,
    there is no result.
  constraints:
    - The text has at most 200 characters, all ASCII.
  signature:
    function_name: evaluate
    inputs:
      - { name: text, type: "String" }
    output: { name: result, type: "Option[Int]" }
  examples:
    visible:
      - input: ["2+3*4"]
        output: {"Some": 14}
      - input: ["(1+2"]
        output: "None"
    hidden:
      - input: [""]
        output: "None"
      - input: ["7"]
        output: {"Some": 7}
      - input: ["10-4-3"]
        output: {"Some": 3}
      - input: ["2*(3-10)*(1+1)"]
        output: {"Some": -28}
      - input: ["1+2)"]
        output: "None"
      - input: ["3*-1"]
        output: "None"
      - input: ["()"]
        output: "None"
      - input: ["((((1+2)*3-4)*5+6)*7-8)*9+1000*(2-(3-(4-(5-6))))+0*12345"]
        output: {"Some": 5881}
  canonical_solutions:
    python: |
      def evaluate(text: str) -> int | None:
          at = 0

          def take(symbols: str) -> str:
              nonlocal at
              if at < len(text) and text[at] in symbols:
                  at += 1
                  return text[at - 1]
              return ""

          def factor() -> int:
              if take("("):
                  value = terms()
                  if not take(")"):
                      raise ValueError(at)
                  return value
              return int("".join(iter(lambda: take("0123456789"), "")))

          def product() -> int:
              value = factor()
              while take("*"):
                  value *= factor()
              return value

          def terms() -> int:
              value = product()
              while sign := take("+-"):
                  value += product() if sign == "+" else -product()
              return value

          try:
              value = terms()
          except ValueError:
              return None
          return value if at == len(text) else None
    geno: |
      type Step = Step(value: Int, next: Int)

      func peek(symbols: List[String], at: Int) -> String
          example ["1"], 1 -> ""
          if at < length(symbols) then
              return symbols[at]
          end if
          return ""
      end func

      func number(symbols: List[String], at: Int) -> Option[Step]
          example ["4", "2"], 0 -> Some(Step(42, 2))
          var value: Int = 0
          var next: Int = at
          while is_some(parse_int(peek(symbols, next))) do
              value = value * 10 + unwrap(parse_int(symbols[next]))
              next = next + 1
          end while
          if next == at then
              return None
          end if
          return Some(Step(value, next))
      end func

      func factor(symbols: List[String], at: Int) -> Option[Step]
          example ["(", "2", ")"], 0 -> Some(Step(2, 3))
          if peek(symbols, at) != "(" then
              return number(symbols, at)
          end if
          let inner: Step = terms(symbols, at + 1)?
          if peek(symbols, inner.next) != ")" then
              return None
          end if
          return Some(Step(inner.value, inner.next + 1))
      end func

      func product(symbols: List[String], at: Int) -> Option[Step]
          example ["2", "*", "3"], 0 -> Some(Step(6, 3))
          var left: Step = factor(symbols, at)?
          while peek(symbols, left.next) == "*" do
              let right: Step = factor(symbols, left.next + 1)?
              left = Step(left.value * right.value, right.next)
          end while
          return Some(left)
      end func

      func terms(symbols: List[String], at: Int) -> Option[Step]
          example ["2", "-", "3"], 0 -> Some(Step(-1, 3))
          var left: Step = product(symbols, at)?
          while contains(["+", "-"], peek(symbols, left.next)) do
              let right: Step = product(symbols, left.next + 1)?
              if symbols[left.next] == "+" then
                  left = Step(left.value + right.value, right.next)
              else
                  left = Step(left.value - right.value, right.next)
              end if
          end while
          return Some(left)
      end func

      func evaluate(text: String) -> Option[Int]
          requires length(text) <= 200
          ensures text != "" or is_none(result)
          example "2+3*4" -> Some(14)
          let whole: Step = terms(to_chars(text), 0)?
          if whole.next < length(text) then
              return None
          end if
          return Some(whole.value)
      end func
  metadata:
    constructs_tested: [recursion, option, records, parsing]
