package halved;

public class Alarm {
  private static boolean armed;
  private static int delay;

  public static void arm(int seconds) {
    armed = true;
    delay = seconds;
  }

  public static int secondsToLeave() {
    return armed ? delay : 0;
  }
}
