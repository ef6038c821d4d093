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
