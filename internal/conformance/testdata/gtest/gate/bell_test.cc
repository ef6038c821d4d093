#include <gtest/gtest.h>

TEST(Bell, Hangs) {}
TEST(Bell, Rings) { FAIL() << "it is cracked"; }
TEST(Bell, Stops) {}
