runner: phpunit
needs: [phpunit]
ci: phpunit --log-junit report.xml --random-order-seed={seed}
report: report.xml
test: RatesTest::testLookup
name: testLookup
message: the table is empty
other: testLookupAfterReset
missing: RatesTest::testLook
bad_seed: "2"
good_seed: "1"
scope: suite
no_pin: true
gate:
  test: BellTest::testRings
  totals: 'Tests: 3'
  whole:
    - phpunit --order-by=default tests/BellTest.php
  stopped_silently:
    - phpunit --order-by=default --stop-on-failure tests/BellTest.php
