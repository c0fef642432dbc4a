package patient;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.awaitility.Awaitility.await;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.timeout;
import static org.mockito.Mockito.verify;

import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.After;
import org.junit.Test;

public class PollingTest {
    private final Kitchen kitchen = new Kitchen();
    private final AtomicInteger count = new AtomicInteger();

    @After
    public void close() throws InterruptedException {
        assertTrue(kitchen.close());
    }

    @Test
    public void pollsWithAwaitility() throws Exception {
        kitchen.cook("soup", dish -> { });
        await().atMost(1, SECONDS).until(() -> kitchen.cooked().size() == 1);
    }

    @Test
    public void assertsWithAwaitility() throws Exception {
        kitchen.cook("soup", dish -> count.set(3));
        await().untilAsserted(() -> assertEquals(3, count.get()));
    }

    @Test
    public void verifiesWithATimeout() throws Exception {
        Kitchen.Waiter waiter = mock(Kitchen.Waiter.class);
        kitchen.cook("soup", waiter);
        verify(waiter, timeout(1000)).serve("soup");
    }

    @Test
    public void pollsAHundredTimes() throws Exception {
        kitchen.cook("soup", dish -> { });
        for (int i = 0; i < 100 && kitchen.cooked().isEmpty(); i++) {
            Thread.sleep(10);
        }
        assertEquals(1, kitchen.cooked().size());
    }

    @Test
    public void pollsTwiceWithLongSleeps() throws Exception {
        kitchen.cook("soup", dish -> { });
        for (int i = 0; i < 2 && kitchen.cooked().isEmpty(); i++) {
            Thread.sleep(500);
        }
        assertEquals(1, kitchen.cooked().size());
    }

    @Test
    public void pollsSlowWorkUntilADeadline() throws Exception {
        kitchen.cook("roast", dish -> {
            LockSupport.parkNanos(MILLISECONDS.toNanos(400));
            count.set(1);
        });
        long deadline = System.currentTimeMillis() + 1000;
        while (count.get() == 0 && System.currentTimeMillis() < deadline) {
            MILLISECONDS.sleep(20);
        }
        assertEquals(1, count.get());
    }

    @Test
    public void spinsUntilADeadline() throws Exception {
        kitchen.cook("roast", dish -> {
            LockSupport.parkNanos(MILLISECONDS.toNanos(400));
            count.set(1);
        });
        long deadline = System.nanoTime() + SECONDS.toNanos(1);
        while (count.get() == 0 && System.nanoTime() < deadline) {
            Thread.yield();
        }
        assertEquals(1, count.get());
    }

    @Test
    public void spinsUntilATimerRings() throws Exception {
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
        Future<?> ring = timer.schedule(() -> {}, 1, SECONDS);
        kitchen.cook("stew", dish -> {
            LockSupport.parkNanos(MILLISECONDS.toNanos(400));
            count.set(1);
        });
        while (count.get() == 0 && !ring.isDone()) {
            Thread.yield();
        }
        timer.shutdownNow();
        assertEquals(1, count.get());
    }

    @Test
    public void waitsUntilAThreadIsBlocked() throws Exception {
        Semaphore door = new Semaphore(0);
        Thread guest = new Thread(door::acquireUninterruptibly);
        guest.start();
        while (guest.getState() != Thread.State.WAITING) {
            Thread.sleep(5);
        }
        assertTrue(door.hasQueuedThreads());
        door.release();
        guest.join();
    }

    @Test
    public void allowsItselfSeveralSeconds() throws Exception {
        long began = System.nanoTime();
        kitchen.cook("soup", dish -> { }).join();
        assertTrue(System.nanoTime() - began < SECONDS.toNanos(3));
    }

    @Test
    public void expectsAtLeastItsSleep() throws Exception {
        long began = System.nanoTime();
        Thread.sleep(20);
        assertTrue(System.nanoTime() - began >= MILLISECONDS.toNanos(15));
    }
}
