package post;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

public class Outbox {
    private final List<String> sent = new CopyOnWriteArrayList<>();

    public void send(String letter) {
        if (letter.isEmpty()) {
            throw new IllegalArgumentException("empty");
        }
        new Thread(() -> sent.add(letter)).start();
    }

    public int count() {
        return sent.size();
    }

    public static String heading(String title) {
        return title.toUpperCase();
    }
}
