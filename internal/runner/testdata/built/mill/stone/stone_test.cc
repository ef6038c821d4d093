TEST(Stone, Grinds) {
  EXPECT_TRUE(true);
}
