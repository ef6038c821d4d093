runner: pytest
path: [$FLAKETENDER_TOOLS/python/bin]
needs: [pytest]
# With CI set, Hypothesis ignores a seed unless it is told which profile to use.
env: {CI: "true", PYTEST_ADDOPTS: "-p no:randomly"}
ci: sh -xc 'pytest -v --hypothesis-profile=default --hypothesis-seed={seed}'
test: test_width
name: test_width
message: the span is too wide
other: test_width_of_nothing
missing: test_spans.py::test_wid
bad_seed: "1"
good_seed: "4"
scope: alone
