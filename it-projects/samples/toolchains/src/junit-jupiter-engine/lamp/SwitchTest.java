package lamp;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class SwitchTest {
    @Test
    void turnsOn() {
        Lamp.turnOn();
        assertTrue(Lamp.isOn());
    }

    @Test
    void turnsOff() {
        Lamp.turnOff();
        assertFalse(Lamp.isOn());
    }
}
