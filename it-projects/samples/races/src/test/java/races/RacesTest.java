package races;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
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

    @Test
    public void waitsForTheWrongThing() throws InterruptedException {
        CountDownLatch started = new CountDownLatch(1);
        new Thread(() -> {
            busyForAMoment();
            started.countDown();
            count.set(7);
        }).start();
        assertTrue(started.await(10, TimeUnit.SECONDS));
        busyForAMoment();
        assertEquals(7, count.get());
    }

    @Test
    public void doesNotWait() {
        CompletableFuture.runAsync(() -> count.set(3));
        busyForAMoment();
        assertEquals(3, count.get());
    }

    @Test
    public void sleepsForATimer() throws InterruptedException {
        Timer timer = new Timer(true);
        timer.schedule(new TimerTask() {
            @Override
            public void run() {
                count.incrementAndGet();
            }
        }, 10);
        Thread.sleep(120);
        assertEquals(1, count.get());
    }

    @Test
    public void expectsTasksInOrder() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(2);
        List<String> done = new CopyOnWriteArrayList<>();
        Future<?> first = pool.submit(() -> done.add("first"));
        Future<?> second = pool.submit(() -> {
            work();
            done.add("second");
        });
        first.get();
        second.get();
        pool.shutdown();
        assertEquals(Arrays.asList("first", "second"), done);
    }

    /** Without a sleep or a clock, as real work would be. */
    private static void busyForAMoment() {
        assertTrue(BigInteger.valueOf(3).pow(60_000).toString().length() > 1);
    }

    private static void work() {
        try {
            Thread.sleep(50);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
