package core;

import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import org.junit.Test;

public class BothTest {
    @Test
    public void sets() {
        Flags.withinClass = true;
        assertTrue(Flags.withinClass);
    }

    @Test
    public void reads() {
        assertFalse(Flags.withinClass);
    }
}
