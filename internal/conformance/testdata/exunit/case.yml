runner: exunit
needs: [mix]
ci: mix test --trace --seed {seed}
test: rolls high
name: rolls high
message: rolled low
other: rolls high or low
missing: test a die rolls (DiceTest)
bad_seed: "2"
good_seed: "1"
scope: alone
