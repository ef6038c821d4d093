runner: pytest
path: [$FLAKETENDER_TOOLS/python/bin]
needs: [pytest]
ci: pytest -v --randomly-seed={seed}
unseeded: pytest -v
test: test_lookup
name: test_lookup
message: the table is empty
other: test_lookup_after_reset
missing: tests/test_rates.py::test_look
bad_seed: "7"
good_seed: "1"
scope: suite
