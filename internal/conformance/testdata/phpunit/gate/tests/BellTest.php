<?php

use PHPUnit\Framework\TestCase;

final class BellTest extends TestCase
{
    public function testHangs(): void
    {
        $this->assertTrue(true);
    }

    public function testRings(): void
    {
        $this->fail('it is cracked');
    }

    public function testStops(): void
    {
        $this->assertTrue(true);
    }
}
