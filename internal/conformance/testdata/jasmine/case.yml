runner: jasmine
needs: [node, npx]
path: [$FLAKETENDER_TOOLS/node/runtime/bin]
links:
  node_modules: $FLAKETENDER_TOOLS/node/node_modules
env:
  NO_COLOR: "1"
  npm_config_offline: "true"
ci: npx jasmine --seed={seed}
unseeded: npx jasmine
report: report.xml
test: cart starts empty (1+1)
missing: cart starts
name: starts empty (1+1)
message: the cart was left full
other: starts empty (1+1) again
scope: suite
bad_seed: "04"
good_seed: "01"
gate:
  test: bell rings
  totals: '3 specs, '
  whole:
    - npx jasmine --random=false spec/bell.spec.js
  stopped_silently:
    - npx jasmine --random=false --fail-fast spec/bell.spec.js
