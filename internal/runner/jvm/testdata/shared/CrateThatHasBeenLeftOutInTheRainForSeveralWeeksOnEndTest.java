package org.example.warehouse;

import org.junit.jupiter.api.BeforeEach;

class CrateThatHasBeenLeftOutInTheRainForSeveralWeeksOnEndTest extends CrateTest<String> {

  @BeforeEach
  void soak() {
    Ran.say(this, "soak");
  }
}
