package relied;

public final class Door {
  private static boolean open;

  public static boolean isOpen() {
    return open;
  }

  public static void setOpen(boolean isOpen) {
    open = isOpen;
  }
}
