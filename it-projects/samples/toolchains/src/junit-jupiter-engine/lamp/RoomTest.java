package lamp;

import static org.junit.jupiter.api.Assertions.assertFalse;

import org.junit.jupiter.api.Test;

class RoomTest {
    @Test
    void startsDark() {
        assertFalse(Lamp.isOn());
    }
}
