runner: node
needs: [node, npm]
path: [$FLAKETENDER_TOOLS/node/runtime/bin]
env:
  NO_COLOR: "1"
  npm_config_offline: "true"
ci: DICE_SEED={seed} npm test
test: test/dice.test.js > dice > rolls (1+1)
missing: test/dice.test.js > dice > rolls
name: rolls (1+1)
message: rolled a zero
other: rolls (1+1) again
scope: alone
bad_seed: "12"
good_seed: "13"
seed_by: DICE_SEED
gate:
  test: bell > rings
  totals: 'duration_ms \d'
  whole:
    - node --test --test-reporter=spec test/bell.test.js
    - node --test --test-reporter=tap test/bell.test.js
