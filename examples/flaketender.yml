# An example .github/flaketender.yml for a monorepo with GPU tests.
# Every key is optional: docs/config.md lists them all, with their defaults.
version: 1

labels:
  flaky: kind/flake
  test: ""               # apply no second label

automatic:
  file_issues: true      # file issues for flakes that CI shows

close:
  quiet_days: 7
  min_rate: 0.2%         # rule out rarer failures, at the cost of more runs

sweep:
  schedule: "40 1 * * *" # UTC
  minutes_per_day: 120
  minutes_per_issue: 600
  runs_on:
    linux+gpu: gpu-runner
    macos: ""            # never sweep on macOS

remedies:
  mode: gate             # quarantined tests keep running; CI calls `flaketender gate`

platforms:
  tags:
    arm: [arm64, aarch64]
  waive: [macos]         # a macOS failure can be cleared by passes elsewhere

paths:
  - path: python
    runner: pytest
    dir: python
    command: uv run pytest
    seed_variable: TEST_SEED
    pin_pattern: "seed_everything({seed})"
  - path: "web/**/*.test.ts"
    runner: vitest
    dir: web
