package library;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

public class Shelf {
    private final Map<String, Integer> copies = new HashMap<>();

    public Shelf add(String title) {
        copies.merge(title, 1, Integer::sum);
        return this;
    }

    public List<String> titles() {
        return new ArrayList<>(copies.keySet());
    }

    public static String label(String title) {
        return title.toUpperCase();
    }
}
