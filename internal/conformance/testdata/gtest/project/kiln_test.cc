#include <gtest/gtest.h>

static int heat = 0;

// TEST(Kiln, StartsCold) in a comment is not the test.
TEST(Kiln, StartsCold) {
  EXPECT_EQ(heat, 0) << "the kiln was left on";
}

TEST(Kiln, StartsColdAndFires) { heat = 900; }
