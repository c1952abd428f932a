# Judges a pull request against its base, side by side, and appends nothing.
name: Judge
on: pull_request
permissions:
  contents: read
jobs:
  judge:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/bench/action@main
        with:
          mode: judge
          corpora: corpora/meetings.toml
          baseline: ${{ github.event.pull_request.base.sha }}
          base: ${{ github.event.pull_request.base.sha }}

  # A job of its own, so that the change's code never runs beside a token that can write. A fork gets no such
  # token, and has the same tables in the job's summary.
  comment:
    needs: judge
    if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-latest
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: bench
      - run: gh pr comment "$PULL_REQUEST" --body-file report.md --edit-last --create-if-none
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.pull_request.html_url }}
