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
