runner: junit
needs: [java, javac]
env:
  LAUNCHER: /usr/share/java/junit-platform-console-standalone.jar
ci: >-
  javac -d out -cp $LAUNCHER src/test/java/org/example/*.java &&
  java -jar $LAUNCHER -cp out:src/test/resources --scan-class-path --config=junit.jupiter.execution.order.random.seed={seed}
unseeded: >-
  javac -d out -cp $LAUNCHER src/test/java/org/example/*.java &&
  java -jar $LAUNCHER -cp out:src/test/resources --scan-class-path
test: CartTest.startsEmpty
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
  setup: javac -d out -cp $LAUNCHER src/test/java/org/example/BellTest.java
  totals: 'tests failed'
  whole:
    - java -jar $LAUNCHER -cp out -c org.example.BellTest
