id: PROB-005
version: 1
name: FizzBuzz
difficulty: easy
domain: math
constructs_tested: [arguments, loop, conditional, output]
caps: [IO]
task_prompt: |
  Write a program in <LANG> that takes an integer N as its only argument and prints a line for each
  number from 1 to N: "Fizz" for a multiple of 3, "Buzz" for a multiple of 5, "FizzBuzz" for a
  multiple of both, and otherwise the number. If N is below 1, it prints nothing.
examples:
  visible:
    - args: ["3"]
      expected_stdout: "1\n2\nFizz\n"
    - args: ["5"]
      expected_stdout: "1\n2\nFizz\n4\nBuzz\n"
  hidden:
    - args: ["0"]
      expected_stdout: ""
    - args: ["1"]
      expected_stdout: "1\n"
    - args: ["-4"]
      expected_stdout: ""
    - args: ["15"]
      expected_stdout: "1\n2\nFizz\n4\nBuzz\nFizz\n7\n8\nFizz\nBuzz\n11\nFizz\n13\n14\nFizzBuzz\n"
    - args: ["100"]
      expected_stdout: "1\n2\nFizz\n4\nBuzz\nFizz\n7\n8\nFizz\nBuzz\n11\nFizz\n13\n14\nFizzBuzz\n16\n17\nFizz\n19\nBuzz\nFizz\n22\n23\nFizz\nBuzz\n26\nFizz\n28\n29\nFizzBuzz\n31\n32\nFizz\n34\nBuzz\nFizz\n37\n38\nFizz\nBuzz\n41\nFizz\n43\n44\nFizzBuzz\n46\n47\nFizz\n49\nBuzz\nFizz\n52\n53\nFizz\nBuzz\n56\nFizz\n58\n59\nFizzBuzz\n61\n62\nFizz\n64\nBuzz\nFizz\n67\n68\nFizz\nBuzz\n71\nFizz\n73\n74\nFizzBuzz\n76\n77\nFizz\n79\nBuzz\nFizz\n82\n83\nFizz\nBuzz\n86\nFizz\n88\n89\nFizzBuzz\n91\n92\nFizz\n94\nBuzz\nFizz\n97\n98\nFizz\nBuzz\n"
canonical_solutions:
  python: |
    import sys

    for n in range(1, int(sys.argv[1]) + 1):
        print("Fizz" * (n % 3 == 0) + "Buzz" * (n % 5 == 0) or n)
  geno: |
    func word(n: Int) -> String
        requires n >= 1
        ensures length(result) >= 1
        example 15 -> "FizzBuzz"
        if n % 15 == 0 then return "FizzBuzz" end if
        if n % 3 == 0 then return "Fizz" end if
        if n % 5 == 0 then return "Buzz" end if
        return to_string(n)
    end func

    func main() -> Unit
        let last: Int = unwrap(parse_int(head(cli_args())))
        for n: Int in range(1, last + 1) do
            print(word(n))
        end for
        return ()
    end func
