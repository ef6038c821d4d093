#include <catch2/catch.hpp>

TEST_CASE("Rolls even, [mostly]", "[dice]") {
  SECTION("once") {
    INFO("the die came up odd");
    REQUIRE(Catch::rngSeed() % 2 == 0);
  }
}

TEST_CASE("Rolls even, [mostly] or not") { REQUIRE(true); }
