runner: maven
needs: [mvn, javac]
ci: mvn -B test -Dsurefire.reportFormat=plain -Dsurefire.useFile=false -Djunit.jupiter.execution.order.random.seed={seed}
unseeded: mvn -B test -Dsurefire.reportFormat=plain -Dsurefire.useFile=false
test: org.example.CartTest#startsEmpty
missing: org.example.CartTest#starts
name: startsEmpty
message: the cart was left full
other: startsEmptyAgain
scope: suite
bad_seed: "1"
good_seed: "2"
seed_unlogged: true
gate:
  test: BellTest.rings
  totals: 'Tests run: .*Skipped: \d+$'
  whole:
    - mvn -B test -Dtest=BellTest
