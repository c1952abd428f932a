problem:
  id: PROB-017
  version: 1
  name: Fewest coins
  difficulty: easy
  domain: dp
  description: |
    Return the fewest coins that add up to the amount. Each value of coin may be used any
    number of times. If the amount cannot be made, there is no result.
  constraints:
    - Every coin is worth at least 1.
    - The amount is at most 1000, and may be negative.
  signature:
    function_name: fewest_coins
    inputs:
      - { name: coins, type: "List[Int]" }
      - { name: amount, type: "Int" }
    output: { name: result, type: "Option[Int]" }
  examples:
    visible:
      - input: [[1, 2, 5], 11]
        output: {"Some": 3}
      - input: [[2], 3]
        output: "None"
    hidden:
      - input: [[], 4]
        output: "None"
      - input: [[7], 0]
        output: {"Some": 0}
      - input: [[1, 3, 4], 6]
        output: {"Some": 2}
      - input: [[5, 2], -1]
        output: "None"
      - input: [[7, 11], 1000]
        output: {"Some": 92}
  canonical_solutions:
    python: |
      def fewest_coins(coins: list[int], amount: int) -> int | None:
          best = {0: 0}
          for total in range(1, amount + 1):
              counts = [best[total - coin] for coin in coins if total - coin in best]
              if counts:
                  best[total] = min(counts) + 1
          return best.get(amount)
    geno: |
      func fewest_coins(coins: List[Int], amount: Int) -> Option[Int]
          requires amount <= 1000 and all(coins, fn(coin: Int) -> coin >= 1)
          ensures amount >= 0 or is_none(result)
          example [1, 2, 5], 11 -> Some(3)
          if amount < 0 then
              return None
          end if
          var best: Array[Int] = array_new(amount + 1, amount + 1)
          best[0] = 0
          for coin: Int in coins do
              for total: Int in range(coin, amount + 1) do
                  best[total] = math_min(best[total], best[total - coin] + 1)
              end for
          end for
          if best[amount] > amount then
              return None
          end if
          return Some(best[amount])
      end func
  metadata:
    constructs_tested: [option, table, nested loop]
