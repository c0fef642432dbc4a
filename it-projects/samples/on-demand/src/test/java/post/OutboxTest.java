package post;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class OutboxTest {
    private final Outbox outbox = new Outbox();

    @Test
    public void sends() throws InterruptedException {
        outbox.send("hello");
        Thread.sleep(200);
        assertEquals(1, outbox.count());
    }

    @Test
    public void sendsUnderAHeading() throws InterruptedException {
        outbox.send("hello");
        Thread.sleep(200);
        assertEquals(1, outbox.count());
        assertEquals("INVOICE", Outbox.heading("invoice"));
    }

    @Test
    public void startsEmpty() {
        assertEquals(0, outbox.count());
    }
}
