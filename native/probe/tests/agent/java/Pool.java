package vendor;

/** Plays a library. */
public final class Pool {
  public static int size = 4;
}
