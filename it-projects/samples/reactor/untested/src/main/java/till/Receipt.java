package till;

public final class Receipt {}
