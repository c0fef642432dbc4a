package habits;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotEquals;
import static org.junit.Assert.assertTrue;

import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.junit.Test;

public class ThreadsTest {
    private int count;

    private synchronized int add(int amount) {
        return count += amount;
    }

    @Test(timeout = 3000)
    public void waitsForManyTasks() throws InterruptedException {
        ExecutorService pool = Executors.newFixedThreadPool(4);
        CountDownLatch done = new CountDownLatch(100);
        for (int task = 0; task < 100; task++) {
            pool.execute(() -> {
                add(1);
                done.countDown();
            });
        }
        assertTrue(done.await(2, TimeUnit.SECONDS));
        pool.shutdown();
        assertEquals(100, add(0));
    }

    @Test
    public void pollsABoundedNumberOfTimes() throws InterruptedException {
        CompletableFuture<Integer> sum = CompletableFuture.supplyAsync(() -> 1).thenApplyAsync(one -> one + 1);
        for (int attempt = 0; attempt < 100 && !sum.isDone(); attempt++) {
            Thread.sleep(20);
        }
        assertEquals(Integer.valueOf(2), sum.getNow(0));
    }

    @Test
    public void holdsForEveryRandomNumber() {
        assertTrue(new Random().nextInt(10) < 10 && Math.random() < 1);
        assertNotEquals(new Random().nextLong(), new Random().nextLong());
        assertEquals(0, new Random(42).nextInt(10));
    }
}
