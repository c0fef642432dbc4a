package races;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotNull;

import org.junit.Before;
import org.junit.Test;

public class AuditTest {
    @Before
    public void clear() throws InterruptedException {
        Thread.sleep(50);
        Audit.clear();
    }

    @Test
    public void recordsInTheBackground() {
        assertNotNull(Audit.recordLater("login"));
    }

    @Test
    public void beginsEmpty() {
        assertEquals(0, Audit.size());
    }
}
