package hotel;

import java.util.ArrayList;
import java.util.List;

public final class Guests {
    private static final Guests ALL = new Guests();
    private final List<String> names = new ArrayList<>();

    public static Guests all() {
        return ALL;
    }

    public synchronized void arrive(String name) {
        names.add(name);
    }

    public synchronized void leave(String name) {
        names.remove(name);
    }

    public synchronized int count() {
        return names.size();
    }
}
