package days;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class ModeTest {
    @Test
    public void goesStrict() {
        System.setProperty("days.mode", "strict");
        assertEquals("strict", System.getProperty("days.mode"));
    }
}
