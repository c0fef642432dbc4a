package unit;

public final class Scale {
  public static String unit = "kg";
}
