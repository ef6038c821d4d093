package org.example.warehouse;

import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public abstract class Lift {
  @DataProvider
  public Object[][] floors() {
    return new Object[][] {{1, "up"}, {2, "up"}, {3, "down"}};
  }

  @Test(dataProvider = "floors")
  public void stops(int floor, String way) {
    Ran.say(this, "stops" + floor);
  }

  @Test
  public void hums() {
    Ran.say(this, "hums");
  }

  public static class Goods extends Lift {}

  public static class Staff extends Lift {}
}
