package lamp;

public final class Lamp {
    private static boolean on;

    public static void turnOn() {
        on = true;
    }

    public static void turnOff() {
        on = false;
    }

    public static boolean isOn() {
        return on;
    }
}
