runner: playwright
needs: [node, npx]
path: [$FLAKETENDER_TOOLS/node/runtime/bin]
links:
  node_modules: $FLAKETENDER_TOOLS/node/node_modules
env:
  NO_COLOR: "1"
  npm_config_offline: "true"
ci: npx playwright test --reporter=list --shuffle {seed}
test: e2e/cart.spec.js › cart › starts empty (1+1)
missing: e2e/cart.spec.js › cart › starts
name: starts empty (1+1)
message: the cart was left full
other: starts empty (1+1) again
scope: suite
bad_seed: "1"
good_seed: "2"
no_pin: true
gate:
  test: bell › rings
  totals: '2 passed \('
  whole:
    - npx playwright test --reporter=list bell
    - npx playwright test --reporter=dot bell
  stopped:
    - npx playwright test --reporter=list -x bell
