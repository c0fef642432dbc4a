package kiosk;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.Test;

public class KioskTest {
    private static final Logger LOG = Logger.getLogger("kiosk");
    static int price = 100;
    static boolean open;
    static int visits;

    @Test
    public void holdsASale() {
        price = 80;
        assertEquals(80, price);
    }

    @Test
    public void chargesTheFullPrice() {
        assertEquals(100, price);
    }

    @Test
    public void silencesTheLog() {
        LOG.setLevel(Level.OFF);
        assertEquals(Level.OFF, LOG.getLevel());
    }

    @Test
    public void inheritsItsLogLevel() {
        assertNull(LOG.getLevel());
    }

    @Test
    public void opens() {
        open = true;
        assertTrue(open);
    }

    @Test
    public void servesWhileOpen() {
        assertTrue(open);
    }

    @Test
    public void countsAVisit() {
        assertEquals(1, ++visits);
    }

    @Test
    public void listsItsWares() {
        assertEquals(Arrays.asList("a", "b"), new ArrayList<>(new HashSet<>(Arrays.asList("a", "b"))));
    }
}
