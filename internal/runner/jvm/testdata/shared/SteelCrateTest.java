package org.example.warehouse;

class SteelCrateTest extends CrateTest<String> implements ShelfContract {}
