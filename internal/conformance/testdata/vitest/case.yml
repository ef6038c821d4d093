runner: vitest
needs: [node, npx]
path: [$FLAKETENDER_TOOLS/node/runtime/bin]
links:
  node_modules: $FLAKETENDER_TOOLS/node/node_modules
env:
  NO_COLOR: "1"
  npm_config_offline: "true"
ci: npx vitest run --reporter=verbose --sequence.seed={seed}
unseeded: npx vitest run --reporter=verbose
test: src/cart.test.ts > cart > starts empty (1+1)
missing: src/cart.test.ts > cart > starts
name: starts empty (1+1)
message: the cart was left full
other: starts empty (1+1) again
scope: suite
bad_seed: "3"
good_seed: "1"
gate:
  test: bell > rings
  totals: 'Tests  1 failed'
  whole:
    - npx vitest run --reporter=verbose tower
    - npx vitest run tower
  stopped:
    - npx vitest run --bail=1 --no-file-parallelism --sequence.shuffle.tests=false tower
