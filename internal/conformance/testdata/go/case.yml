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
