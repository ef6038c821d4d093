package org.example.warehouse

import org.junit.Test
import org.junit.runner.RunWith
import org.junit.runners.Parameterized

@RunWith(Parameterized::class)
class RampTest(
    private val slope: Int,
) {
    @Test
    fun rises() {
        println("ran RampTest.rises$slope")
    }

    companion object {
        @JvmStatic
        @Parameterized.Parameters
        fun slopes() = listOf(1, 2)
    }
}
