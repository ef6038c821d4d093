runner: catch2
wrapper: ctest
needs: [cmake, ctest, c++]
ci: BUILD_NUMBER={seed} cmake -S . -B build && cmake --build build && ctest --test-dir build -V
test: Rolls even, [mostly]
name: Rolls even, [mostly]
message: the die came up odd
other: or not
missing: Rolls even
bad_seed: "13"
good_seed: "12"
scope: alone
gate:
  test: rings
  setup: cmake -S . -B build && cmake --build build
  totals: 'test cases:'
  whole:
    - build/bell_tests
    - build/bell_tests -d yes
  stopped_silently:
    - build/bell_tests --abort
