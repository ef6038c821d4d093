package org.shop;

public class TestIndex extends LuceneTestCase {
  public void testMerge() {
  }
}
