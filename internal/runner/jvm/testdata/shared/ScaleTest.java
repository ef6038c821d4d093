package org.example.warehouse;

import java.util.List;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

@RunWith(Parameterized.class)
public class ScaleTest {
  @Parameterized.Parameter public String unit;

  @Parameterized.Parameters(name = "{0}")
  public static List<String> units() {
    return List.of("g", "\"$\\u0022");
  }

  @Test
  public void weighs() {
    Ran.say(this, "weighs" + unit.length());
  }

  @Test
  public void weighsAgain() {
    Ran.say(this, "weighsAgain" + unit.length());
  }
}
