<?php

namespace Shop;

use PHPUnit\Framework\TestCase;

class CartTest extends TestCase
{
    use Stocked;

    public function testRolls(): void
    {
        $this->assertTrue(true);
    }
}
