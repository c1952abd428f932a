# The one job that appends. It pushes losses too, and then fails.
name: Record
on:
  push:
    branches: [main]
permissions:
  contents: write
  # These two, the environment and `publish` put a page for each claim on GitHub Pages.
  pages: write
  id-token: write
# It has no concurrency group, which would drop a waiting run and its claims. The action merges with what others have pushed.
jobs:
  append:
    runs-on: ubuntu-latest
    environment: github-pages
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: OWNER/bench/action@main
        with:
          mode: append
          corpora: corpora/meetings.toml
          publish: true
