id: PROB-007
version: 1
name: Squares of the even numbers
difficulty: easy
domain: arrays
constructs_tested: [standard input, pipeline, parsing]
caps: [IO]
task_prompt: |
  Write a program in <LANG> that reads integers from standard input, one on each line, and prints the
  square of each even one, in the same order and one on each line. Blank lines are skipped.
examples:
  visible:
    - stdin: "1\n2\n3\n4\n"
      expected_stdout: "4\n16\n"
    - stdin: "10\n7\n"
      expected_stdout: "100\n"
  hidden:
    - stdin: ""
      expected_stdout: ""
    - stdin: "6"
      expected_stdout: "36\n"
    - stdin: "-4\n0\n-3\n"
      expected_stdout: "16\n0\n"
    - stdin: "2\n\n8\n"
      expected_stdout: "4\n64\n"
    - stdin: "-50\n-13\n24\n-40\n-3\n34\n-30\n7\n44\n-20\n17\n-47\n-10\n27\n-37\n0\n37\n-27\n10\n47\n-17\n20\n-44\n-7\n30\n-34\n3\n40\n-24\n13\n50\n-14\n23\n-41\n-4\n33\n-31\n6\n43\n-21\n16\n-48\n-11\n26\n-38\n-1\n36\n-28\n9\n46\n-18\n19\n-45\n-8\n29\n-35\n2\n39\n-25\n12\n"
      expected_stdout: "2500\n576\n1600\n1156\n900\n1936\n400\n100\n0\n100\n400\n1936\n900\n1156\n1600\n576\n2500\n196\n16\n36\n256\n2304\n676\n1444\n1296\n784\n2116\n324\n64\n4\n144\n"
canonical_solutions:
  python: |
    import sys

    for number in map(int, sys.stdin.read().split()):
        if number % 2 == 0:
            print(number * number)
  geno: |
    func even_squares(text: String) -> List[Int]
        requires length(text) <= 1000000
        ensures all(result, fn(n: Int) -> n >= 0)
        example "1\n2\n" -> [4]
        return split(text, "\n")
            |> filter(_, fn(line: String) -> trim(line) != "")
            |> map(_, fn(line: String) -> unwrap(parse_int(trim(line))))
            |> filter(_, fn(n: Int) -> n % 2 == 0)
            |> map(_, fn(n: Int) -> n * n)
    end func

    func main() -> Unit
        for value: Int in even_squares(result_unwrap_or(stdin_read_all(), "")) do
            print(value)
        end for
        return ()
    end func
