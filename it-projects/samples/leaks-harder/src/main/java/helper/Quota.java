package helper;

public final class Quota {
  private static long bytes = 2048;

  public static void allow(int amount, String unit) {
    bytes = amount * (unit.equals("kB") ? 1024L : 1L);
  }

  public static boolean fits(long size) {
    return size <= bytes;
  }
}
