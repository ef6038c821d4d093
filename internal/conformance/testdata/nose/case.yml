runner: nose
needs: [nosetests3]
# Debian gives the program another name.
links: {nosetests: /usr/bin/nosetests3}
path: [.]
ci: MXNET_TEST_SEED={seed} nosetests
test: test_dice.test_roll
name: test_roll
message: rolled low
other: test_roll_many
missing: test_dice.test_rol
bad_seed: "1"
good_seed: "2"
seed_by: MXNET_TEST_SEED
scope: alone
gate:
  test: test_bell.test_rings
  totals: 'FAILED \('
  whole:
    - nosetests tests/test_bell.py
  stopped_silently:
    - nosetests -x tests/test_bell.py
