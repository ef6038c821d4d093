#include <catch2/catch.hpp>

TEST_CASE("Rolls *two*, or three") {
  CHECK(true);
}
SCENARIO("A cup", "[cup]") {}
TEST_CASE("Hidden", "[.slow]") {}
