runner: minitest
needs: [ruby]
ci: ruby -Itest test/rates_test.rb --verbose --seed {seed}
unseeded: ruby -Itest test/rates_test.rb --verbose
test: RatesTest#test_lookup
name: test_lookup
message: the table is empty
other: test_lookup_after_reset
missing: RatesTest#test_look
bad_seed: "2"
good_seed: "1"
scope: suite
gate:
  test: BellTest#test_rings
  totals: '3 runs, '
  whole:
    - ruby test/bell_test.rb
    - ruby test/bell_test.rb --verbose
  stopped:
    - INTERRUPT=1 ruby test/bell_test.rb
