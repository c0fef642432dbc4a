package shop;

/** Adds up prices in cents. */
public final class Cart {
    private int net;

    public Cart add(int cents) {
        net += cents;
        return this;
    }

    public int tax(String country) {
        return net * Rates.of(country) / 100;
    }

    public int total(String country) {
        return net + tax(country);
    }
}
