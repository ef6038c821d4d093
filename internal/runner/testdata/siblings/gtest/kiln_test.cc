#include <gtest/gtest.h>

class Glaze : public testing::TestWithParam<int> {
 public:
  int heat = 0;
};

TEST_P(Glaze, Sets) { EXPECT_GT(GetParam(), 0); }

TEST_P(Glaze, KeepsItsColourThroughAFiringThatLastsForTwoDaysAndTwoNights) {
  const int info = GetParam();
  EXPECT_GT(info, 0);
}

INSTANTIATE_TEST_SUITE_P(Hot, Glaze, testing::Values(1, 2));
INSTANTIATE_TEST_SUITE_P(Cold, Glaze, testing::Values(1, 2));

template <typename T>
class Pot : public testing::Test {};

using Clays = testing::Types<int, char, long>;
TYPED_TEST_SUITE(Pot, Clays);

TYPED_TEST(Pot, Holds) {}

TEST(Kiln, Fires) { EXPECT_TRUE(true); }
