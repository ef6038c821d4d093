runner: gradle
needs: [gradle, javac]
path: [$FLAKETENDER_TOOLS/gradle/bin]
env:
  GRADLE_OPTS: -XX:TieredStopAtLevel=1 -XX:+UseSerialGC
ci: JAVA_TOOL_OPTIONS=-Djunit.jupiter.execution.order.random.seed={seed} gradle cleanTest test
unseeded: gradle cleanTest test
test: org.example.CartTest.startsEmpty
missing: org.example.CartTest.starts
name: startsEmpty
message: the cart was left full
other: startsEmptyAgain
scope: suite
bad_seed: "1"
good_seed: "2"
seed_unlogged: true
gate:
  test: BellTest.rings
  totals: 'tests completed, '
  whole:
    - gradle test --continue --tests BellTest
  stopped_silently:
    - gradle test --continue --tests BellTest --fail-fast
