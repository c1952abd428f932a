problem:
  id: PROB-004
  version: 1
  name: Digit sum
  difficulty: easy
  domain: math
  description: |
    Return the sum of the decimal digits of the number. Its sign is ignored.
  constraints:
    - The number has at most 18 digits.
  signature:
    function_name: digit_sum
    inputs:
      - { name: number, type: "Int" }
    output: { name: result, type: "Int" }
  examples:
    visible:
      - input: [123]
        output: 6
      - input: [50]
        output: 5
    hidden:
      - input: [0]
        output: 0
      - input: [7]
        output: 7
      - input: [-405]
        output: 9
      - input: [999999999999]
        output: 108
      - input: [1000]
        output: 1
  canonical_solutions:
    python: |
      def digit_sum(number: int) -> int:
          return sum(int(digit) for digit in str(abs(number)))
    geno: |
      func digit_sum(number: Int) -> Int
          requires abs(number) < 1000000000000000000
          ensures result >= 0
          example 123 -> 6
          var rest: Int = abs(number)
          var total: Int = 0
          while rest > 0 do
              total = total + rest % 10
              rest = rest / 10
          end while
          return total
      end func
  metadata:
    constructs_tested: [loop, integer division]
