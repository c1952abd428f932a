# The one job that appends. It pushes losses too, and then fails.
name: Record
on:
  push:
    branches: [main]
permissions:
  contents: write
concurrency:
  group: ledger
  cancel-in-progress: false
jobs:
  append:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: OWNER/bench/action@main
        with:
          mode: append
          corpora: corpora/meetings.toml
