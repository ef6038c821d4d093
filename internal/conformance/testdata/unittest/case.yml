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
gate:
  test: BellTest.test_rings
  totals: 'FAILED \('
  whole:
    - python3 -m unittest -v tests/test_bell.py
    - python3 -m unittest tests/test_bell.py
  stopped_silently:
    - python3 -m unittest -f tests/test_bell.py
