package org.example.warehouse;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShelfTest implements Cloneable, ShelfContract {
  @ParameterizedTest(name = "{0} kilograms")
  @ValueSource(ints = {10, 20, 30})
  void holds(int weight) {
    Ran.say(this, "holds" + weight);
  }

  @RepeatedTest(2)
  void sways(RepetitionInfo info) {
    Ran.say(this, "sways" + info.getCurrentRepetition());
  }

  @Nested
  class Top {
    /** Has a namesake in the class around it. */
    @ParameterizedTest
    @ValueSource(ints = {10, 20})
    void holds(int weight) {
      Ran.say(this, "holds" + weight);
    }

    @Test
    <T extends Comparable<T>> void sags() {
      Ran.say(this, "sags");
    }
  }
}
