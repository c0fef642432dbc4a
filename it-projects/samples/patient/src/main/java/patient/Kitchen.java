package patient;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

public class Kitchen {
    public interface Waiter {
        void serve(String dish);
    }

    private final ExecutorService cooks = Executors.newFixedThreadPool(2);
    private final List<String> cooked = new CopyOnWriteArrayList<>();
    private final Map<String, String> tables = new ConcurrentHashMap<>();
    private int plates;
    private boolean open;

    public CompletableFuture<String> cook(String dish, Waiter waiter) {
        return CompletableFuture.supplyAsync(() -> {
            cooked.add(dish);
            waiter.serve(dish);
            return dish;
        }, cooks);
    }

    public List<String> cooked() {
        return cooked;
    }

    public boolean seat(String table, String guest) {
        return tables.putIfAbsent(table, guest) == null;
    }

    public synchronized void wash() {
        plates++;
    }

    public synchronized int plates() {
        return plates;
    }

    public synchronized void open() {
        open = true;
        notifyAll();
    }

    public synchronized void awaitOpening() throws InterruptedException {
        while (!open) {
            wait();
        }
    }

    public boolean close() throws InterruptedException {
        cooks.shutdown();
        return cooks.awaitTermination(5, TimeUnit.SECONDS);
    }
}
