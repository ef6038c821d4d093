# flaketender starts this workflow to run flaky tests many times, and reads its artifact.
# Keep the inputs, the run-name and the artifact's name. The set-up steps are yours to edit.
# They come from the job "unit" in ".github/workflows/ci.yml".
# - Left out the steps that check, test, or come after the tests: "./report".
# - Kept id-token: write, for a step that signs in. Take it out unless sweeps need it: tests can use it.
# - Copied secrets.SUBMODULES in the checkout. Take it out unless sweeps need it: a test that can read it may print it.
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
  packages: read
  id-token: write

jobs:
  sweep:
    runs-on: ${{ inputs.runs_on == 'ubuntu-latest' && fromJSON('["self-hosted", "linux", "x64"]') || inputs.runs_on }}
    timeout-minutes: ${{ fromJSON(inputs.plan).minutes || 60 }}
    strategy:
      matrix:
        include:
          -
            image: ${{ !fromJSON(inputs.plan).legs['ci.yml/unit'] && ('golang:1.25') || fromJSON(inputs.plan).legs['ci.yml/unit'].image }}
            arch: ${{ !fromJSON(inputs.plan).legs['ci.yml/unit'] && ('x64') || fromJSON(inputs.plan).legs['ci.yml/unit'].arch }}
    container:
      ${{ !contains(inputs.runs_on, 'windows') && !contains(inputs.runs_on, 'macos') && (fromJSON(format('{{"image":"{0}"}}', matrix.image))) || '' }}
    services:
      cache:
        image: ${{ !contains(inputs.runs_on, 'windows') && !contains(inputs.runs_on, 'macos') && format('redis:{{stable}}-{0}', matrix.arch) || '' }}
    steps:
      - uses: actions/cache@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ${{ runner.temp }}/flaketender
          key: "flaketender-${{ runner.os }}-${{ runner.arch }}-${{ vars.FLAKETENDER_SOURCE }}"
      - name: Install flaketender
        shell: sh
        env:
          SOURCE: "${{ vars.FLAKETENDER_SOURCE }}"
          # Only a private copy needs this secret.
          TOKEN: ${{ secrets.FLAKETENDER_SOURCE_TOKEN }}
        run: |
          install.sh

      - uses: actions/checkout@1111111111111111111111111111111111111111 # v4.1.0
        with:
          ref: ${{ inputs.ref }}
          # Looking on the commit that failed, and bisecting, need the history.
          fetch-depth: 0
          persist-credentials: false
          submodules: true
          token: ${{ secrets.SUBMODULES }}

      - uses: example/cloud-login@2222222222222222222222222222222222222222 # v2

      - name: Sweep
        shell: sh
        env:
          FLAKETENDER_PLAN: ${{ inputs.plan }}
        run: |
          # The checkout belongs to a user outside the container.
          for dir in "$PWD" "$PWD/*"; do git config --global --add safe.directory "$dir" || true; done
          printf '%s' "$FLAKETENDER_PLAN" > "$RUNNER_TEMP/flaketender-plan.json"
          flaketender sweep --plan-file "$RUNNER_TEMP/flaketender-plan.json" --output "$RUNNER_TEMP/flaketender-sweep.json"

      - uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
        if: always()
        with:
          name: flaketender-sweep
          path: ${{ runner.temp }}/flaketender-sweep.json
          retention-days: 7
