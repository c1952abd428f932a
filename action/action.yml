name: bench
description: Judge a pull request, append claims to the ledger, or gate a release
inputs:
  mode:
    description: "`judge` measures and writes nothing, `append` measures and pushes the ledger, `gate` asks whether a release may go"
    required: true
  corpora:
    description: The manifests to make claims on, one a line. Not for `gate`
    default: ""
  baseline:
    description: A git ref whose engine is built and run beside this one
    default: ""
  base:
    description: A git ref whose ledger lines must all still be there, and from which trusted signers are read
    default: ""
  arguments:
    description: More arguments for `bench claim` or `bench gate`, one a line
    default: ""
  working-directory:
    description: The folder of bench.toml and the ledger
    default: .
  bench:
    description: A bench program that is already installed. Without it, the action takes that of its release, or builds and caches one
    default: ""
  artifact:
    description: The name under which the reports are uploaded
    default: bench
  publish:
    description: "`true` publishes a page for each claim to GitHub Pages. Not for `judge`. The job needs `pages: write` and `id-token: write`"
    default: "false"
outputs:
  site:
    description: The address of the published pages
    value: ${{ steps.publish.outputs.page_url }}
  reports:
    description: A folder with report.html, report.md, junit.xml, the line of each claim and, except for `judge`, bencher.json
    value: ${{ steps.run.outputs.reports }}
runs:
  using: composite
  steps:
    - name: Download bench
      id: download
      if: inputs.bench == ''
      shell: bash
      env:
        REPOSITORY: ${{ github.action_repository }}
        REF: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/install.sh"
    - name: Look for an earlier build
      id: cache
      if: steps.download.outputs.key != ''
      uses: actions/cache/restore@v4
      with:
        key: ${{ steps.download.outputs.key }}
        path: ${{ runner.temp }}/bench
    - name: Build bench
      id: build
      if: steps.download.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      # The project may pin a Rust that is too old for bench.
      run: rustup run --install stable cargo install --locked --features parquet --path "$GITHUB_ACTION_PATH/../crates/cli" --root "$RUNNER_TEMP/bench"
    # It is saved now, since a claim that loses fails the job.
    - name: Keep the build
      if: steps.build.outcome == 'success'
      uses: actions/cache/save@v4
      with:
        key: ${{ steps.download.outputs.key }}
        path: ${{ runner.temp }}/bench
    - name: Run bench
      id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs reach the script as variables, so none is ever read as shell code.
      env:
        MODE: ${{ inputs.mode }}
        CORPORA: ${{ inputs.corpora }}
        BASELINE: ${{ inputs.baseline }}
        BASE: ${{ inputs.base }}
        ARGUMENTS: ${{ inputs.arguments }}
        BENCH: ${{ inputs.bench }}
        PUBLISH: ${{ inputs.publish }}
      run: bash "$GITHUB_ACTION_PATH/run.sh"
    - name: Upload the reports
      if: always() && steps.run.outputs.reports != ''
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.run.outputs.reports }}
        if-no-files-found: ignore
    # A loss fails the job, and is published all the same.
    - name: Upload the pages
      id: pages
      if: ${{ !cancelled() && steps.run.outputs.site != '' }}
      uses: actions/upload-pages-artifact@v3
      with:
        path: ${{ steps.run.outputs.site }}
    - name: Publish the pages
      id: publish
      if: ${{ !cancelled() && steps.pages.outcome == 'success' }}
      uses: actions/deploy-pages@v4
