package schedulers;

import static org.junit.Assert.assertEquals;

import io.netty.util.concurrent.DefaultEventExecutor;
import io.reactivex.rxjava3.core.Single;
import io.reactivex.rxjava3.schedulers.Schedulers;
import java.util.concurrent.CompletableFuture;
import org.junit.BeforeClass;
import org.junit.Test;
import reactor.core.publisher.Mono;

public class SchedulersTest {
    private static final DefaultEventExecutor LOOP = new DefaultEventExecutor();

    private final Tally tally = new Tally();

    @BeforeClass
    public static void startTheLoop() {
        LOOP.submit(() -> {}).syncUninterruptibly();
        CompletableFuture.runAsync(() -> {}).join();
    }

    @Test
    public void sleepsForRxJava() throws InterruptedException {
        Single.just(1).subscribeOn(Schedulers.computation()).subscribe(one -> tally.add());
        Thread.sleep(300);
        assertEquals(1, tally.count());
    }

    @Test
    public void sleepsForReactor() throws InterruptedException {
        Mono.just(1).subscribeOn(reactor.core.scheduler.Schedulers.parallel()).subscribe(one -> tally.add());
        Thread.sleep(300);
        assertEquals(1, tally.count());
    }

    @Test
    public void sleepsForNetty() throws InterruptedException {
        LOOP.execute(tally::add);
        Thread.sleep(300);
        assertEquals(1, tally.count());
    }

    @Test(timeout = 400)
    public void hasAShortTimeout() {
        CompletableFuture.runAsync(tally::add).join();
        assertEquals(1, tally.count());
    }

    @Test
    public void countsFromTwoThreads() throws InterruptedException {
        Thread one = new Thread(tally::add);
        Thread other = new Thread(() -> addAfterAMoment());
        one.start();
        other.start();
        one.join();
        other.join();
        assertEquals(2, tally.count());
    }

    private void addAfterAMoment() {
        java.util.concurrent.locks.LockSupport.parkNanos(20_000_000);
        tally.add();
    }
}
