package settings;

public final class Prices {}
