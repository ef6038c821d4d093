package org.example;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;

class CartTest {
    static final List<String> items = new ArrayList<>();

    @Test
    void startsEmpty(
            TestInfo info) {
        assertTrue(items.isEmpty(), "the cart was left full");
    }

    @Test
    void startsEmptyAgain() {}

    @Test
    void takesAnItem() {
        items.add("tea");
    }
}
