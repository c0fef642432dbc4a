package lamp;

import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import org.junit.Test;

public class SwitchTest {
    @Test
    public void turnsOn() {
        Lamp.turnOn();
        assertTrue(Lamp.isOn());
    }

    @Test
    public void turnsOff() {
        Lamp.turnOff();
        assertFalse(Lamp.isOn());
    }
}
