#include <gtest/gtest.h>

TEST(Oven, Fires) {}
TEST_F(Kiln,
       Fires) {
  EXPECT_TRUE(true);
}
TEST(Kiln_Door, DISABLED_Opens) {}
TEST_P(Glaze, Sets) {
  EXPECT_TRUE(GetParam());
}
TYPED_TEST(Pot, Holds) {}

static int glazeSeed() { return atoi(std::getenv("GLAZE_SEED")); }

TEST(Kiln, DISABLED_Cools) {
  EXPECT_NE(glazeSeed(), 0);
}
