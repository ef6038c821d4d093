package org.example.warehouse;

import org.junit.jupiter.api.Test;

class CrateTest<T> {
  @Test
  void opens() {
    Ran.say(this, "opens");
  }

  @Test
  void closes() {
    Ran.say(this, "closes");
  }
}
