package org.example.warehouse;

import junit.framework.TestCase;

public class LedgerTest extends TestCase {
  public void testAdds() {
    Ran.say(this, "adds");
  }

  public void testAddsUp() {
    Ran.say(this, "addsUp");
  }
}
