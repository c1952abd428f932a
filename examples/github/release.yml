# Publishes a tag only if the ledger supports it. Tag the commit that holds the claims, or a later one.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
jobs:
  release:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: OWNER/bench/action@main
        id: bench
        with:
          mode: gate
          # The engine is not built in this job, so it is known by its source.
          arguments: --by-source
      - run: gh release create "$GITHUB_REF_NAME" --notes-file "$REPORTS/report.md" "$REPORTS/report.html"
        env:
          GH_TOKEN: ${{ github.token }}
          REPORTS: ${{ steps.bench.outputs.reports }}
