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
