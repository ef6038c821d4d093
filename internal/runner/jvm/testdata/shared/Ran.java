package org.example.warehouse;

final class Ran {
  private Ran() {}

  static void say(Object test, String what) {
    System.out.println("ran " + test.getClass().getSimpleName() + "." + what);
  }
}
