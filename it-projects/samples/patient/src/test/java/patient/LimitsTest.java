package patient;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.fail;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.After;
import org.junit.Test;

public class LimitsTest {
    private final ExecutorService pool = Executors.newSingleThreadExecutor();

    @After
    public void endThePool() {
        pool.shutdownNow();
    }

    @Test
    public void expectsAGenerousWaitToRunOut() throws Exception {
        assertEquals(Integer.valueOf(1), pool.submit(() -> 1).get());
        assertFalse(new CountDownLatch(1).await(1, TimeUnit.SECONDS));
    }

    @Test
    public void looksOnlyBeforeItsDeadline() throws Exception {
        Future<?> work = pool.submit(() -> new CountDownLatch(1).await(350, TimeUnit.MILLISECONDS));
        long deadline = System.currentTimeMillis() + 1000;
        while (System.currentTimeMillis() < deadline) {
            if (work.isDone()) {
                return;
            }
            Thread.sleep(100);
        }
        fail();
    }
}
