package races;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.Test;

public class RacesTest {
    private final AtomicInteger count = new AtomicInteger();

    @Test
    public void sleepsForAPool() throws InterruptedException {
        ExecutorService pool = Executors.newSingleThreadExecutor();
        pool.submit(count::incrementAndGet);
        Thread.sleep(100);
        pool.shutdown();
        assertEquals(1, count.get());
    }

    @Test
    public void sleepsForAThreadOfItsOwn() throws InterruptedException {
        new Thread() {
            @Override
            public void run() {
                count.incrementAndGet();
            }
        }.start();
        TimeUnit.MILLISECONDS.sleep(100);
        assertEquals(1, count.get());
    }

    @Test
    public void waitsTooBriefly() throws InterruptedException {
        CountDownLatch done = new CountDownLatch(1);
        CompletableFuture.runAsync(done::countDown);
        assertTrue(done.await(60, TimeUnit.MILLISECONDS));
    }

    @Test
    public void expectsToBeAheadOfAWorker() throws Exception {
        CompletableFuture<Void> slow = CompletableFuture.runAsync(RacesTest::work);
        assertFalse(slow.isDone());
        slow.get();
    }

    @Test
    public void expectsToWakeOnTime() throws InterruptedException {
        long start = System.nanoTime();
        Thread.sleep(10);
        assertTrue(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start) < 80);
    }

    private static void work() {
        try {
            Thread.sleep(50);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
