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
gate:
  test: test_rings
  totals: '2 passed in '
  whole:
    - pytest -v tests/test_bell.py
    - pytest tests/test_bell.py
    - pytest -q tests/test_bell.py
  stopped:
    - pytest -p no:randomly -x tests/test_bell.py
    - pytest -p no:randomly -q --maxfail=1 tests/test_bell.py
    - EXIT=1 pytest -p no:randomly -v tests/test_bell.py
    - INTERRUPT=1 pytest -p no:randomly tests/test_bell.py
