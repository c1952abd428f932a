id: PROB-008
version: 1
name: Sum of a file
difficulty: easy
domain: systems
constructs_tested: [arguments, files, parsing]
caps: [IO, FS]
task_prompt: |
  Write a program in <LANG> that takes the name of a file as its only argument and prints the sum of
  the integers in that file, which has one on each line. Blank lines are skipped.
examples:
  visible:
    - args: ["numbers.txt"]
      files: {"numbers.txt": "1\n2\n3\n4\n5\n"}
      expected_stdout: "15\n"
    - args: ["two.txt"]
      files: {"two.txt": "40\n2\n"}
      expected_stdout: "42\n"
  hidden:
    - args: ["empty.txt"]
      files: {"empty.txt": ""}
      expected_stdout: "0\n"
    - args: ["one.txt"]
      files: {"one.txt": "17"}
      expected_stdout: "17\n"
    - args: ["mixed.dat"]
      files: {"mixed.dat": "-8\n0\n\n3\n"}
      expected_stdout: "-5\n"
    - args: ["my sums.txt"]
      files: {"my sums.txt": "4000000000\n5000000000\n"}
      expected_stdout: "9000000000\n"
    - args: ["long.txt"]
      files: {"long.txt": "-50\n-13\n24\n-40\n-3\n34\n-30\n7\n44\n-20\n17\n-47\n-10\n27\n-37\n0\n37\n-27\n10\n47\n-17\n20\n-44\n-7\n30\n-34\n3\n40\n-24\n13\n50\n-14\n23\n-41\n-4\n33\n-31\n6\n43\n-21\n16\n-48\n-11\n26\n-38\n-1\n36\n-28\n9\n46\n-18\n19\n-45\n-8\n29\n-35\n2\n39\n-25\n12\n"}
      expected_stdout: "-29\n"
canonical_solutions:
  python: |
    import sys
    from pathlib import Path

    print(sum(int(word) for word in Path(sys.argv[1]).read_text().split()))
  geno: |
    func total(text: String) -> Int
        requires length(text) <= 1000000
        ensures text != "" or result == 0
        example "40\n2\n" -> 42
        var sum: Int = 0
        for line: String in split(text, "\n") do
            sum = sum + unwrap_or(parse_int(trim(line)), 0)
        end for
        return sum
    end func

    func main() -> Unit
        print(total(result_unwrap_or(fs_read_text(head(cli_args())), "")))
        return ()
    end func
