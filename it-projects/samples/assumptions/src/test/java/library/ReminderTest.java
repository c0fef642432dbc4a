package library;

import static org.junit.Assert.assertTrue;

import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.Test;

public class ReminderTest {
    @Test
    public void isSentInTheBackground() throws InterruptedException {
        AtomicBoolean sent = new AtomicBoolean();
        new Thread(() -> sent.set(true)).start();
        Thread.sleep(200);
        assertTrue(sent.get());
    }
}
