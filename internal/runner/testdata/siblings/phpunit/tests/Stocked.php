<?php

namespace Shop;

trait Stocked
{
    /** @dataProvider sizes */
    public function testHolds(int $size): void
    {
        $this->assertGreaterThan(0, $size);
    }

    public static function sizes(): array
    {
        return [[1], [2], "it's a \\ b" => [3], trim(str_repeat('long ', 30)) => [4]];
    }
}
