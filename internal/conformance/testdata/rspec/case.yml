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
