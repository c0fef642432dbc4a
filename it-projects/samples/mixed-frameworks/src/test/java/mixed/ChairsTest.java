package mixed;

import junit.extensions.TestSetup;
import junit.framework.Test;
import junit.framework.TestCase;
import junit.framework.TestSuite;

/** JUnit 3, under a decorator that must survive any order. */
public class ChairsTest extends TestCase {
    private static boolean delivered;

    public static Test suite() {
        return new TestSetup(new TestSuite(ChairsTest.class)) {
            @Override
            protected void setUp() {
                delivered = true;
            }

            @Override
            protected void tearDown() {
                delivered = false;
            }
        };
    }

    public void testCounts() {
        assertTrue(delivered);
        assertEquals(4, Office.chairs);
    }

    public void testBreaksOne() {
        Office.chairs = 3;
        assertTrue(delivered);
    }
}
