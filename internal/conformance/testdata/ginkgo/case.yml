runner: ginkgo
ci: go test -count=1 -v . -ginkgo.v -ginkgo.seed={seed}
test: Grove when nobody came starts bare (0+0)
name: starts bare (0+0)
message: a tree was left behind
other: and plants
missing: Grove when nobody came starts
bad_seed: "1"
good_seed: "2"
scope: suite
gate:
  test: Bell rings
  totals: 'FAIL! --'
  whole:
    - go test . -ginkgo.focus=Bell
    - go test -v . -ginkgo.v -ginkgo.focus=Bell
  stopped:
    - go test . -ginkgo.focus=Bell -ginkgo.fail-fast
