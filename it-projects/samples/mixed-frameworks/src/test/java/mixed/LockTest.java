package mixed;

import static org.junit.Assert.assertTrue;

import org.junit.Test;

/** JUnit 4, which the build happens to run after Jupiter. */
public class LockTest {
    @Test
    public void locks() {
        locks(true);
        assertTrue(Office.locked);
    }

    private void locks(boolean locked) {
        Office.locked = locked;
    }
}
