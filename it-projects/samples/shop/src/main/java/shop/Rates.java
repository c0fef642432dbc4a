package shop;

import java.util.function.ToIntFunction;

/** Tax rates in percent, by country. */
public final class Rates {
    private static final ToIntFunction<String> STANDARD = country -> country.equals("DE") ? 19 : 20;

    private static ToIntFunction<String> provider = STANDARD;

    private Rates() {}

    public static int of(String country) {
        return provider.applyAsInt(country);
    }

    public static void use(ToIntFunction<String> rates) {
        provider = rates;
    }

    public static void reset() {
        provider = STANDARD;
    }
}
