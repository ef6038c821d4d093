package org.example.warehouse

import org.testng.annotations.DataProvider
import org.testng.annotations.Test

class Hoist {
    @DataProvider
    fun loads() = arrayOf(arrayOf(1), arrayOf(2), arrayOf(3))

    @Test(dataProvider = "loads")
    fun lifts(load: Int) {
        println("ran Hoist.lifts$load")
    }
}
