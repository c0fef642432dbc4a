package patient;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Phaser;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.After;
import org.junit.Test;

public class BlockingTest {
    private final Kitchen kitchen = new Kitchen();
    private final AtomicInteger count = new AtomicInteger();

    @After
    public void close() throws InterruptedException {
        assertTrue(kitchen.close());
    }

    @Test
    public void waitsForALatch() throws Exception {
        CountDownLatch served = new CountDownLatch(1);
        kitchen.cook("soup", dish -> served.countDown());
        assertTrue(served.await(1, SECONDS));
        assertEquals(1, kitchen.cooked().size());
    }

    @Test
    public void waitsForSlowWorkWithLittleToSpare() throws Exception {
        CountDownLatch served = new CountDownLatch(1);
        kitchen.cook("roast", dish -> {
            LockSupport.parkNanos(MILLISECONDS.toNanos(400));
            served.countDown();
        });
        assertTrue(served.await(1, SECONDS));
    }

    @Test
    public void waitsForAFuture() throws Exception {
        assertEquals("soup", kitchen.cook("soup", dish -> count.set(1)).get(1, SECONDS));
        assertEquals(1, count.get());
    }

    @Test
    public void waitsForAChainOfFutures() throws Exception {
        CompletableFuture<Integer> length = kitchen.cook("soup", dish -> { }).thenApplyAsync(String::length);
        assertEquals(4, (int) length.join());
    }

    @Test
    public void waitsForTwoFuturesInAnyOrder() throws Exception {
        CompletableFuture.allOf(kitchen.cook("soup", dish -> { }), kitchen.cook("pie", dish -> { })).get(2, SECONDS);
        assertTrue(kitchen.cooked().containsAll(Arrays.asList("soup", "pie")));
    }

    @Test
    public void joinsAThread() throws Exception {
        Thread washer = new Thread(kitchen::wash);
        washer.start();
        washer.join(1000);
        assertEquals(1, kitchen.plates());
    }

    @Test
    public void awaitsTermination() throws Exception {
        kitchen.cook("soup", dish -> count.incrementAndGet());
        assertTrue(kitchen.close());
        assertEquals(1, count.get());
    }

    @Test
    public void takesFromAQueue() throws Exception {
        BlockingQueue<String> hatch = new LinkedBlockingQueue<>();
        kitchen.cook("soup", hatch::add);
        assertEquals("soup", hatch.poll(1, SECONDS));
    }

    @Test
    public void acquiresAPermit() throws Exception {
        Semaphore ready = new Semaphore(0);
        kitchen.cook("soup", dish -> ready.release());
        assertTrue(ready.tryAcquire(1, SECONDS));
    }

    @Test
    public void meetsAtAPhaser() throws Exception {
        Phaser both = new Phaser(2);
        kitchen.cook("soup", dish -> both.arrive());
        both.awaitAdvanceInterruptibly(both.arrive(), 1, SECONDS);
        assertEquals(1, kitchen.cooked().size());
    }

    @Test
    public void waitsOnAMonitorInALoop() throws Exception {
        Thread opener = new Thread(kitchen::open);
        opener.start();
        kitchen.awaitOpening();
        opener.join();
        assertFalse(opener.isAlive());
    }

    @Test(timeout = 1000)
    public void waitsUnderATimeLimitOfTheFramework() throws Exception {
        assertEquals("soup", kitchen.cook("soup", dish -> { }).get());
    }

    @Test
    public void sleepsAndThenWaitsProperly() throws Exception {
        CompletableFuture<String> soup = kitchen.cook("soup", dish -> { });
        Thread.sleep(50);
        assertEquals("soup", soup.get(1, SECONDS));
    }

    @Test
    public void sleepsToSeeThatNothingHappens() throws Exception {
        Semaphore gas = new Semaphore(0);
        CompletableFuture<String> soup = kitchen.cook("soup", dish -> gas.acquireUninterruptibly());
        Thread.sleep(50);
        assertFalse(soup.isDone());
        gas.release();
        assertEquals("soup", soup.get(1, SECONDS));
    }

    @Test
    public void expectsAShortWaitToRunOut() throws Exception {
        BlockingQueue<String> hatch = new LinkedBlockingQueue<>();
        CompletableFuture<String> soup = kitchen.cook("soup", dish -> { });
        assertNull(hatch.poll(20, MILLISECONDS));
        soup.join();
    }

    @Test
    public void talksToAServerThatIsBound() throws Exception {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Future<Void> answered = CompletableFuture.runAsync(() -> {
                try (Socket guest = server.accept()) {
                    guest.getOutputStream().write(7);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
            try (Socket client = new Socket(server.getInetAddress(), server.getLocalPort())) {
                client.setSoTimeout(1000);
                assertEquals(7, client.getInputStream().read());
            }
            answered.get();
        }
    }
}
