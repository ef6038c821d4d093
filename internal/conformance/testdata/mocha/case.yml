runner: mocha
needs: [node, npx]
path: [$FLAKETENDER_TOOLS/node/runtime/bin]
links:
  node_modules: $FLAKETENDER_TOOLS/node/node_modules
env:
  NO_COLOR: "1"
  npm_config_offline: "true"
ci: DICE_SEED={seed} npm test
test: dice rolls (1+1)
missing: dice rolls
name: rolls (1+1)
message: rolled a zero
other: rolls (1+1) again
scope: alone
bad_seed: "12"
good_seed: "13"
seed_by: DICE_SEED
gate:
  test: bell rings
  totals: '1 failing'
  whole:
    - npx mocha test/bell.js
  stopped_silently:
    - npx mocha --bail test/bell.js
    - npm test --silent -- -b test/bell.js
    - MOCHA_OPTIONS=--bail npx mocha test/bell.js
