package mill.stone;

import org.junit.Test;

public class WheelTest {
  @Test
  public void turns() {}
}
