package mixed;

/** Each field is the state of one cause. */
final class Office {
    static boolean locked;
    static int chairs = 4;
    static String language = "en";

    private Office() {}
}
