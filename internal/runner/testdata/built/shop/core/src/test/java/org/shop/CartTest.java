package org.shop;

import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;

class CartTest extends BaseTest {
    // @Test void adds() {}
    String text = "@Test void adds() {}";

    @Test
    void addsMany() {}

    @Test
    @DisplayName("adds one item")
    void adds(
        @TempDir java.nio.file.Path folder
    ) throws Exception {
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void holds(int count) {}

    @Nested
    class WhenEmpty {
        @Test void adds() {}
    }
}
