package core;

public final class Flags {
    public static boolean acrossClasses;
    public static boolean withinClass;
}
