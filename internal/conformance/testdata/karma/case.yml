runner: jasmine
wrapper: karma
needs: [node, npx]
path: [$FLAKETENDER_TOOLS/node/runtime/bin]
links:
  node_modules: $FLAKETENDER_TOOLS/node/node_modules
env:
  NO_COLOR: "1"
  npm_config_offline: "true"
ci: npx karma start --single-run --client.jasmine.seed={seed}
unseeded: npx karma start --single-run
report: report.xml
test: starts empty (1+1)
missing: cart starts
name: starts empty (1+1)
message: the cart was left full
other: starts empty (1+1) again
scope: suite
bad_seed: "1"
good_seed: "3"
seed_unlogged: true
gate:
  test: bell rings
  totals: 'Executed 3 of 3'
  whole:
    - npx karma start --single-run --client.jasmine.seed=1
  stopped_silently:
    - npx karma start --single-run --client.jasmine.seed=1 --client.jasmine.stopOnSpecFailure
