package races;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

public class Audit {
    private static final List<String> ENTRIES = new CopyOnWriteArrayList<>();

    public static Thread recordLater(String entry) {
        Thread writer = new Thread(() -> ENTRIES.add(entry));
        writer.start();
        return writer;
    }

    public static int size() {
        return ENTRIES.size();
    }

    public static void clear() {
        ENTRIES.clear();
    }
}
