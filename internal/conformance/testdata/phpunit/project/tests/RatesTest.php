<?php

namespace Shop\Tests;

use PHPUnit\Framework\TestCase;

final class RatesTest extends TestCase
{
    private static array $rates = ['NOK' => 11];

    public function testLookup(): void
    {
        $this->assertNotEmpty(self::$rates, 'the table is empty');
    }

    public function testLookupAfterReset(): void
    {
        self::$rates = [];
        $this->assertEmpty(self::$rates);
    }
}
