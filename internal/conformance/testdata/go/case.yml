runner: go
only_go: true
ci: DICE_SEED={seed} go test -count=1 -v ./...
test: TestRoll
name: TestRoll
message: rolled a zero
other: TestRollMany
missing: TestRol
bad_seed: "12"
good_seed: "13"
seed_by: DICE_SEED
scope: alone
gate:
  test: TestRings
  totals: '^FAIL|"Action":"fail","Package":"[^"]*","Elapsed"'
  whole:
    - go test -v ./bell
    - go test ./bell
    - go test -json ./bell
    - cd bell && go test
  stopped:
    - DIE=panic go test -v ./bell
    - DIE=fatal go test ./bell
    - DIE=log go test -v ./bell
    - DIE=exit go test -json ./bell
    - DIE=later go test ./bell
  stopped_silently:
    - go test -v -failfast ./bell
    - GOFLAGS=-failfast go test ./bell
