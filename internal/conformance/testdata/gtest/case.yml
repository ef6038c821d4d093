runner: gtest
wrapper: ctest
needs: [cmake, ctest, c++]
setup: cmake -S . -B build
ci: cmake --build build && GTEST_RANDOM_SEED={seed} ctest --test-dir build -V
test: Kiln.StartsCold
name: StartsCold
message: the kiln was left on
other: StartsColdAndFires
missing: Kiln.StartsCol
bad_seed: "1"
good_seed: "2"
scope: suite
gate:
  test: Bell.Rings
  setup: cmake -S . -B build && cmake --build build
  totals: 'ran. \('
  whole:
    - build/bell_test
    - build/bell_test --gtest_brief=1
  stopped:
    - build/bell_test --gtest_fail_fast
    - build/bell_test --gtest_throw_on_failure
