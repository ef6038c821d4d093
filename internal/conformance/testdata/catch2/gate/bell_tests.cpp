#include <catch2/catch.hpp>

TEST_CASE("hangs") { CHECK(true); }
TEST_CASE("rings") { FAIL("it is cracked"); }
TEST_CASE("stops") { CHECK(true); }
