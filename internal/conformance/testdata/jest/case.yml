runner: jest
needs: [node, npx]
path: [$FLAKETENDER_TOOLS/node/runtime/bin]
links:
  node_modules: $FLAKETENDER_TOOLS/node/node_modules
env:
  NO_COLOR: "1"
  npm_config_offline: "true"
ci: npx jest --verbose --seed={seed}
test: src/cart.test.js › cart › starts empty (1+1)
missing: src/cart.test.js › cart › starts
name: starts empty (1+1)
message: the cart was left full
other: starts empty (1+1) again
scope: suite
bad_seed: "-7"
good_seed: "1"
no_pin: true
gate:
  test: bell rings
  totals: 'Tests: '
  whole:
    - npx jest --verbose -i tower
    - npx jest -i tower
  stopped:
    - npx jest -i --bail tower
