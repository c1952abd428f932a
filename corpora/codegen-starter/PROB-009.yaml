id: PROB-009
version: 1
name: Items to reorder
difficulty: medium
domain: strings
constructs_tested: [JSON, pattern matching, standard input]
caps: [IO]
task_prompt: |
  Write a program in <LANG> that reads a JSON array from standard input. Each element is an object with
  a text "name" and an integer "stock", and perhaps other keys. Print the name of each element whose
  stock is below 10, in the same order and one on each line.
examples:
  visible:
    - stdin: "[{\"name\": \"bolt\", \"stock\": 4}, {\"name\": \"nut\", \"stock\": 25}, {\"name\": \"washer\", \"stock\": 9}]"
      expected_stdout: "bolt\nwasher\n"
    - stdin: "[{\"name\": \"saw\", \"stock\": 12}, {\"name\": \"file\", \"stock\": 1}]"
      expected_stdout: "file\n"
  hidden:
    - stdin: "[]"
      expected_stdout: ""
    - stdin: "[{\"name\": \"edge\", \"stock\": 10}]"
      expected_stdout: ""
    - stdin: "[{\"name\": \"owed\", \"stock\": -3}, {\"name\": \"none\", \"stock\": 0}, {\"name\": \"many\", \"stock\": 5000}]"
      expected_stdout: "owed\nnone\n"
    - stdin: "[\n  {\"stock\": 2, \"note\": {\"stock\": 99}, \"name\": \"a \\\"b\\\", c\"}\n]\n"
      expected_stdout: "a \"b\", c\n"
    - stdin: "[{\"name\": \"x\", \"stock\": 11}, {\"name\": \"y\", \"stock\": 9}, {\"name\": \"y\", \"stock\": 9}]"
      expected_stdout: "y\ny\n"
canonical_solutions:
  python: |
    import json
    import sys

    for item in json.load(sys.stdin):
        if item["stock"] < 10:
            print(item["name"])
  geno: |
    func member(item: JsonValue, key: String) -> JsonValue
        requires length(key) > 0
        ensures item != JsonNull or result == JsonNull
        example JsonObject([("a", JsonInt(1))]), "a" -> JsonInt(1)
        match item with
            | JsonObject(entries) -> return unwrap_or(map_get(map_from_list(entries), key), JsonNull)
            | _ -> return JsonNull
        end match
    end func

    func is_low(item: JsonValue) -> Bool
        example JsonObject([("stock", JsonInt(1))]) -> true
        match member(item, "stock") with
            | JsonInt(stock) -> return stock < 10
            | _ -> return false
        end match
    end func

    func name_of(item: JsonValue) -> String
        example JsonObject([("name", JsonString("saw"))]) -> "saw"
        match member(item, "name") with
            | JsonString(name) -> return name
            | _ -> return ""
        end match
    end func

    func items_of(text: String) -> List[JsonValue]
        example "[]" -> []
        match result_unwrap_or(json_parse(text), JsonNull) with
            | JsonArray(items) -> return items
            | _ -> return []
        end match
    end func

    func main() -> Unit
        for item: JsonValue in filter(items_of(result_unwrap_or(stdin_read_all(), "")), is_low) do
            print(name_of(item))
        end for
        return ()
    end func
