package borrowed;

public final class Codecs {
  private static String codec;

  public static void install(String name) {
    codec = name;
  }

  public static String encode(String text) {
    return codec.concat(":").concat(text);
  }
}
