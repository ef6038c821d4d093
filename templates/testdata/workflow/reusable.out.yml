# flaketender starts this workflow to run flaky tests many times, and reads its artifact.
# Keep the inputs, the run-name and the artifact's name. The set-up steps are yours to edit.
# They come from the job "unit" in ".github/workflows/ci.yml".
# - Fill in matrix.browser.package: its value was computed by the workflow.
name: flaketender sweep
run-name: flaketender sweep ${{ inputs.id }}

on:
  workflow_dispatch:
    inputs:
      id:
        description: The sweep's id
        required: true
        type: string
      plan:
        description: What to run, as JSON
        required: true
        type: string
      runs_on:
        description: The runner's label
        default: ubuntu-latest
        type: string
      ref:
        description: The commit to check out
        type: string

permissions:
  contents: read

jobs:
  sweep:
    runs-on: ${{ inputs.runs_on }}
    timeout-minutes: ${{ fromJSON(inputs.plan).minutes || 60 }}
    strategy:
      matrix:
        include:
          -
            browser:
              package: ${{ fromJSON(inputs.plan).legs['ci.yml/unit'].browser.package || '' }}
    container:
      image: ${{ !contains(inputs.runs_on, 'windows') && !contains(inputs.runs_on, 'macos') && 'node:22' || '' }}
    steps:
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - name: Install flaketender
        shell: bash
        env:
          SOURCE: "github.com/flaketender/flaketender@latest"
        run: |
          bin="$RUNNER_TEMP/flaketender"
          mkdir -p "$bin" && cd "$bin"
          export GOBIN="$bin" GOFLAGS='' GOOS='' GOARCH='' GOWORK=off CGO_ENABLED=0
          go install "$SOURCE"
          echo "$bin" >> "$GITHUB_PATH"

      - uses: actions/checkout@v5
        with:
          ref: ${{ inputs.ref }}
          # Looking on the commit that failed, and bisecting, need the history.
          fetch-depth: 0
          persist-credentials: false
          path: web

      - run: apt-get install -y ${{ matrix.browser.package }}
        working-directory: web
        shell: bash
        if: runner.os == 'Linux'
      - run: npm ci
        name: Prepare the tests
        working-directory: web
        shell: bash

      - name: Sweep
        shell: bash
        working-directory: web
        env:
          FLAKETENDER_PLAN: ${{ inputs.plan }}
        run: |
          printf '%s' "$FLAKETENDER_PLAN" > "$RUNNER_TEMP/flaketender-plan.json"
          flaketender sweep --plan-file "$RUNNER_TEMP/flaketender-plan.json" --output "$RUNNER_TEMP/flaketender-sweep.json"

      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: flaketender-sweep
          path: ${{ runner.temp }}/flaketender-sweep.json
          retention-days: 7
