<?php

spl_autoload_register(function (string $class): void {
    if (str_starts_with($class, 'Shop\\')) {
        require_once __DIR__ . '/tests/' . substr($class, strlen('Shop\\')) . '.php';
    }
});
