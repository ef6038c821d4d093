package org.example;

import org.junit.jupiter.api.Test;

class BellTest {
    @Test
    void hangs() {}

    @Test
    void rings() {
        throw new AssertionError("it is cracked");
    }

    @Test
    void stops() {}
}
