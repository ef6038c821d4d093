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
gate:
  test: rings
  totals: '3 tests, '
  whole:
    - mix test --seed 0 test/bell_test.exs
    - mix test --seed 0 --trace test/bell_test.exs
  stopped:
    - mix test --seed 0 --max-failures 1 test/bell_test.exs
