package patient;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import io.reactivex.rxjava3.core.Flowable;
import io.reactivex.rxjava3.schedulers.Schedulers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.After;
import org.junit.Test;

public class SchedulersTest {
    private final Kitchen kitchen = new Kitchen();
    private final AtomicInteger count = new AtomicInteger();

    @After
    public void close() throws InterruptedException {
        assertTrue(kitchen.close());
    }

    @Test
    public void washesFromManyThreads() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(4);
        Callable<Object> wash = Executors.callable(kitchen::wash);
        pool.invokeAll(Collections.nCopies(40, wash));
        pool.shutdown();
        assertEquals(40, kitchen.plates());
    }

    @Test
    public void seatsOneOfTwoGuests() throws Exception {
        CyclicBarrier both = new CyclicBarrier(2);
        ExecutorService pool = Executors.newFixedThreadPool(2);
        Callable<Boolean> sit = () -> both.await(2, SECONDS) >= 0 && kitchen.seat("1", "guest");
        List<Future<Boolean>> seated = pool.invokeAll(Arrays.asList(sit, sit));
        pool.shutdown();
        assertTrue(seated.get(0).get() ^ seated.get(1).get());
    }

    @Test
    public void keepsTheOrderOfOneThread() throws Exception {
        ExecutorService one = Executors.newSingleThreadExecutor();
        List<Integer> done = new ArrayList<>();
        one.execute(() -> done.add(1));
        one.submit(() -> done.add(2)).get(1, SECONDS);
        one.shutdown();
        assertEquals(Arrays.asList(1, 2), done);
    }

    @Test
    public void washesInAParallelStream() throws Exception {
        IntStream.range(0, 500).parallel().forEach(plate -> kitchen.wash());
        assertEquals(500, kitchen.plates());
    }

    @Test
    public void waitsForATimer() throws Exception {
        CountDownLatch rang = new CountDownLatch(1);
        Timer timer = new Timer();
        timer.schedule(new TimerTask() {
            @Override
            public void run() {
                rang.countDown();
            }
        }, 30);
        assertTrue(rang.await(1, SECONDS));
        timer.cancel();
    }

    @Test
    public void waitsForThreeTicks() throws Exception {
        CountDownLatch ticks = new CountDownLatch(3);
        ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
        clock.scheduleWithFixedDelay(ticks::countDown, 0, 150, MILLISECONDS);
        assertTrue(ticks.await(1, SECONDS));
        clock.shutdownNow();
    }

    @Test
    public void interruptsAWorker() throws Exception {
        Thread sleeper = new Thread(() -> {
            try {
                kitchen.awaitOpening();
            } catch (InterruptedException e) {
                count.set(1);
            }
        });
        sleeper.start();
        sleeper.interrupt();
        sleeper.join(1000);
        assertEquals(1, count.get());
    }

    @Test
    public void unparksAWorker() throws Exception {
        AtomicBoolean go = new AtomicBoolean();
        Thread parked = new Thread(() -> {
            while (!go.get()) {
                LockSupport.park();
            }
        });
        parked.start();
        go.set(true);
        LockSupport.unpark(parked);
        parked.join();
        assertFalse(parked.isAlive());
    }

    @Test
    public void observesOnAnotherScheduler() throws Exception {
        Flowable.range(1, 3).observeOn(Schedulers.computation()).doOnNext(count::addAndGet)
                .test().awaitDone(1, SECONDS).assertResult(1, 2, 3);
        assertEquals(6, count.get());
    }
}
