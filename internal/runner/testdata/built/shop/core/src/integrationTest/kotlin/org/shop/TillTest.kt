package org.shop

import kotlin.test.Test

class TillTest {
    @Test
    fun `opens at nine`() {
    }
}
