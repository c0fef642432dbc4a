package races;

import static org.junit.Assert.assertEquals;

import java.util.concurrent.atomic.AtomicInteger;
import org.junit.Test;

public class MainCodeTest {
    private final Tickets tickets = new Tickets();

    @Test
    public void reservesASeatOnce() throws InterruptedException {
        AtomicInteger winners = new AtomicInteger();
        Runnable reserve = () -> winners.addAndGet(tickets.reserve("1A", "somebody") ? 1 : 0);
        together(reserve, reserve);
        assertEquals(1, winners.get());
    }

    @Test
    public void countsEverySale() throws InterruptedException {
        together(tickets::sell, tickets::sell);
        assertEquals(2, tickets.sold());
    }

    @Test
    public void paysBothWays() throws InterruptedException {
        Account one = new Account();
        Account other = new Account();
        together(() -> one.pay(other), () -> other.pay(one));
        assertEquals(10, one.balance());
    }

    @Test
    public void passesOnceTheGateIsOpen() throws InterruptedException {
        Gate gate = new Gate();
        Thread opener = new Thread(() -> {
            pause(30);
            gate.open();
        });
        opener.start();
        gate.pass();
        opener.join();
    }

    @Test
    public void getsWhatWasPromised() throws InterruptedException {
        Promise promise = new Promise();
        new Thread(() -> {
            pause(30);
            promise.keep("a pony");
        }).start();
        assertEquals("a pony", promise.await());
    }

    /** The second starts a little later, so that they seldom meet by themselves. */
    private static void together(Runnable one, Runnable other) throws InterruptedException {
        Thread first = new Thread(one);
        Thread second = new Thread(() -> {
            pause(20);
            other.run();
        });
        first.start();
        second.start();
        first.join();
        second.join();
    }

    private static void pause(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
