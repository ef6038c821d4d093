package org.example.warehouse;

public class FineScaleTest extends ScaleTest {
  @Override
  public void weighs() {
    Ran.say(this, "weighsFinely" + unit.length());
  }
}
