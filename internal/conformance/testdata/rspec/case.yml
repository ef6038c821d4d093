runner: rspec
needs: [rspec]
ci: rspec --format progress --format RspecJunitFormatter --out report.xml --seed {seed}
unseeded: rspec --format progress --format RspecJunitFormatter --out report.xml
report: report.xml
test: finds a rate (1+1)
name: finds a rate (1+1)
message: the table is empty
other: after a reset
missing: "spec/rates_spec.rb # Hash#fetch finds a rate"
bad_seed: "2"
good_seed: "1"
scope: suite
gate:
  test: Bell rings
  totals: '3 examples, '
  whole:
    - rspec --order defined spec/bell_spec.rb
    - rspec --format documentation spec/bell_spec.rb
  stopped_silently:
    - rspec --order defined --fail-fast spec/bell_spec.rb
    - SPEC_OPTS=--fail-fast rspec spec/bell_spec.rb
