package org.example.warehouse;

import org.junit.jupiter.api.Test;

interface ShelfContract {
  @Test
  default void stands() {
    Ran.say(this, "stands");
  }
}
