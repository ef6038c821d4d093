package org.example.warehouse

import org.junit.jupiter.api.Test
import org.junit.jupiter.params.ParameterizedTest
import org.junit.jupiter.params.provider.ValueSource

open class DockTest {
    @Test
    fun `takes a van`() = println("ran ${javaClass.simpleName}.van")

    @ParameterizedTest
    @ValueSource(ints = [1, 2])
    fun lights(bay: Int) {
        println("ran ${javaClass.simpleName}.lights$bay")
    }
}

class NorthDockTest : DockTest() {
    /** Only this dock has a door. */
    @Test
    fun shuts() {
        println("ran NorthDockTest.shuts")
    }
}
