package third;

public final class Lift {
  private static int topFloor = 5;

  public static void park() {
    topFloor = 0;
  }

  public static void unlockTheRoof() {
    topFloor = 6;
  }

  public static boolean reaches(int floor) {
    return floor <= topFloor;
  }
}
