# flaketender starts this workflow to run flaky tests many times, and reads its artifact.
# Keep the inputs, the run-name and the artifact's name. The set-up steps are yours to edit.
# They come from the job "test" in ".github/workflows/ci.yml".
# - Left out BUILD, which reads needs.lint.
# - Left out the secret API_KEY, since a failing test's output is quoted on its issue.
# - Left out "actions/download-artifact@v5", which takes files from another job: build them here.
# - Left out "pip install \"${{ steps.wheel.outputs.download-path }}\"", which reads steps.wheel.
# - "Install" now always runs, since its condition reads what a sweep does not have.
# - Left out the steps that check, test, or come after the tests: "mypy .", "coverage report".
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
    runs-on: ${{ inputs.runs_on == 'ubuntu-latest' && 'ubuntu-22.04' || inputs.runs_on == 'macos-latest' && 'macos-14' || inputs.runs_on == 'windows-latest' && 'windows-2022' || inputs.runs_on }}
    timeout-minutes: ${{ fromJSON(inputs.plan).minutes || 60 }}
    strategy:
      matrix:
        include:
          -
            python: ${{ !fromJSON(inputs.plan).legs['ci.yml/test'] && (contains(inputs.runs_on, 'macos') && '3.13' || '3.10') || fromJSON(inputs.plan).legs['ci.yml/test'].python }}
            nightly: ${{ !fromJSON(inputs.plan).legs['ci.yml/test'] && (contains(inputs.runs_on, 'macos') && true || '') || fromJSON(inputs.plan).legs['ci.yml/test'].nightly }}
            os: ${{ !fromJSON(inputs.plan).legs['ci.yml/test'] && (contains(inputs.runs_on, 'windows') && 'windows-2022' || contains(inputs.runs_on, 'macos') && 'macos-14' || 'ubuntu-22.04') || fromJSON(inputs.plan).legs['ci.yml/test'].os }}
            extras: ${{ !fromJSON(inputs.plan).legs['ci.yml/test'] && (!contains(inputs.runs_on, 'windows') && (!contains(inputs.runs_on, 'macos') && ('postgres') || '') || '') || fromJSON(inputs.plan).legs['ci.yml/test'].extras }}
    services:
      db:
        image: ${{ !contains(inputs.runs_on, 'windows') && !contains(inputs.runs_on, 'macos') && format('postgres:{0}', vars.POSTGRES) || '' }}
        env:
          POSTGRES_PASSWORD: test
        ports:
          - 5432:5432
    env:
      FORCE_COLOR: 1
    steps:
      - uses: actions/cache@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ${{ runner.temp }}/flaketender
          key: "flaketender-${{ runner.os }}-${{ runner.arch }}-${{ vars.FLAKETENDER_SOURCE }}"
      - name: Install flaketender
        shell: bash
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
          submodules: recursive

      - uses: actions/setup-python@v6
        id: python
        with:
          python-version: ${{ matrix.python }}
          allow-prereleases: ${{ matrix.nightly }}
      - if: matrix.os == 'ubuntu-22.04'
        run: sudo apt-get install -y libpq-dev
      - name: Install
        run: |
          echo "${{ steps.python.outputs.python-version }}"

          pip install -e ".[${{ matrix.extras }}]" \
            pytest

      - name: Sweep
        shell: bash
        env:
          FLAKETENDER_PLAN: ${{ inputs.plan }}
          DATABASE_URL: postgres://localhost/test
        run: |
          printf '%s' "$FLAKETENDER_PLAN" > "$RUNNER_TEMP/flaketender-plan.json"
          export TZ=UTC
          python manage.py migrate
          cd "$GITHUB_WORKSPACE"
          flaketender sweep --plan-file "$RUNNER_TEMP/flaketender-plan.json" --output "$RUNNER_TEMP/flaketender-sweep.json"

      - uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
        if: always()
        with:
          name: flaketender-sweep
          path: ${{ runner.temp }}/flaketender-sweep.json
          retention-days: 7
