<?php

namespace Shop;

final class TrolleyTest extends CartTest
{
}
