runner: unittest
path: [$FLAKETENDER_TOOLS/python/bin]
needs: [python3]
ci: DICE_SEED={seed} python3 -m unittest discover -v -s tests
test: DiceTest.test_roll
name: test_roll
message: rolled a zero
other: test_roll_many
missing: tests.test_dice.DiceTest.test_rol
bad_seed: "12"
good_seed: "13"
seed_by: DICE_SEED
scope: alone
