package org.shop;

abstract class BaseTest {
    @org.junit.jupiter.api.Test
    void closes() {}
}
