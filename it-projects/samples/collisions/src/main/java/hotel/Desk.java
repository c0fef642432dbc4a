package hotel;

public final class Desk {
    public static String greeting() {
        return System.getProperty("hotel.greeting", "hello");
    }

    public static String price(double euros) {
        return String.format("%.1f", euros);
    }

    public static void announce(String text) {
        System.out.println(text);
    }
}
