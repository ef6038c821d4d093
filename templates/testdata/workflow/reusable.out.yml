# flaketender starts this workflow to run flaky tests many times, and reads its artifact.
# Keep the inputs, the run-name and the artifact's name. The set-up steps are yours to edit.
# They come from the job "unit" in ".github/workflows/ci.yml".
# - The tests are started by `npm run test:unit`, which could not be followed to a runner. Give its options under paths in the config.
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
      ${{ !contains(inputs.runs_on, 'windows') && !contains(inputs.runs_on, 'macos') && 'node:22' || '' }}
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

      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          ref: ${{ inputs.ref }}
          # Looking on the commit that failed, and bisecting, need the history.
          fetch-depth: 0
          persist-credentials: false
          path: web

      - run: apt-get install -y ${{ matrix.browser.package }}
        working-directory: web
        if: runner.os == 'Linux'
      - name: Prepare the tests
        run: npm ci
        working-directory: web

      - name: Sweep
        shell: sh
        working-directory: web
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
