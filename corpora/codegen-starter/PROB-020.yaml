problem:
  id: PROB-020
  version: 1
  name: Fewest roads
  difficulty: medium
  domain: graphs
  description: |
    Towns have numbers, and each road is a list of the two towns that it joins, in both
    directions. Return the fewest roads on a way from the start to the goal.
    If there is no way, there is no result.
  constraints:
    - There are at most 1000 roads.
  signature:
    function_name: fewest_roads
    inputs:
      - { name: roads, type: "List[List[Int]]" }
      - { name: start, type: "Int" }
      - { name: goal, type: "Int" }
    output: { name: result, type: "Option[Int]" }
  examples:
    visible:
      - input: [[[1, 2], [2, 3]], 1, 3]
        output: {"Some": 2}
      - input: [[[1, 2], [3, 4]], 1, 4]
        output: "None"
    hidden:
      - input: [[], 0, 0]
        output: {"Some": 0}
      - input: [[[5, -1]], -1, 5]
        output: {"Some": 1}
      - input: [[[1, 2], [2, 3], [3, 4], [4, 1]], 1, 4]
        output: {"Some": 1}
      - input: [[[1, 1], [1, 2], [2, 1]], 1, 3]
        output: "None"
      - input: [[[0, 1], [1, 2], [2, 3], [3, 4], [4, 5], [5, 6], [6, 7], [7, 8], [8, 9], [9, 10], [10, 11], [11, 12], [12, 13], [13, 14], [14, 15], [15, 16], [16, 17], [17, 18], [18, 19], [19, 20], [3, 1000], [1000, 15]], 0, 20]
        output: {"Some": 10}
  canonical_solutions:
    python: |
      def fewest_roads(roads: list[list[int]], start: int, goal: int) -> int | None:
          ways = [(a, b) for a, b in roads] + [(b, a) for a, b in roads]
          seen, edge, steps = {start}, {start}, 0
          while edge and goal not in edge:
              edge = {b for a, b in ways if a in edge} - seen
              seen |= edge
              steps += 1
          return steps if edge else None
    geno: |
      func neighbours(roads: List[List[Int]], town: Int) -> List[Int]
          example [[1, 2], [3, 1]], 1 -> [2, 3]
          var near: List[Int] = []
          for road: List[Int] in roads do
              if road[0] == town then
                  near = append(near, road[1])
              end if
              if road[1] == town then
                  near = append(near, road[0])
              end if
          end for
          return near
      end func

      func fewest_roads(roads: List[List[Int]], start: Int, goal: Int) -> Option[Int]
          requires all(roads, fn(road: List[Int]) -> length(road) == 2)
          ensures unwrap_or(result, 0) <= length(roads)
          example [[1, 2], [2, 3]], 1, 3 -> Some(2)
          var seen: List[Int] = [start]
          var edge: List[Int] = [start]
          var steps: Int = 0
          while length(edge) > 0 do
              if contains(edge, goal) then
                  return Some(steps)
              end if
              var next: List[Int] = []
              for here: Int in edge do
                  for town: Int in neighbours(roads, here) do
                      if not contains(seen, town) then
                          seen = append(seen, town)
                          next = append(next, town)
                      end if
                  end for
              end for
              edge = next
              steps = steps + 1
          end while
          return None
      end func
  metadata:
    constructs_tested: [option, nested list, named arguments]
