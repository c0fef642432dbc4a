package races;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

public class Outbox implements AutoCloseable {
    private final ExecutorService sender = Executors.newSingleThreadExecutor();
    private final List<String> sent = new CopyOnWriteArrayList<>();

    public void send(String letter) {
        sender.execute(() -> {
            sent.add(letter);
        });
    }

    public List<String> sent() {
        return sent;
    }

    @Override
    public void close() {
        sender.shutdownNow();
    }
}
