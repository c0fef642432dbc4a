package races;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import org.junit.After;
import org.junit.Test;

public class OutboxTest {
    private final Outbox outbox = new Outbox();

    @After
    public void close() {
        outbox.close();
    }

    @Test
    public void sends() throws InterruptedException {
        outbox.send("hello");
        Thread.sleep(100);
        assertEquals(1, outbox.sent().size());
    }

    @Test
    public void keepsWhatItSent() throws InterruptedException {
        outbox.send("goodbye");
        Thread.sleep(150);
        assertTrue(outbox.sent().contains("goodbye"));
    }
}
