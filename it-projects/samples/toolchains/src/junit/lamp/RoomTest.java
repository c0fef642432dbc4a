package lamp;

import static org.junit.Assert.assertFalse;

import org.junit.Test;

public class RoomTest {
    @Test
    public void startsDark() {
        assertFalse(Lamp.isOn());
    }
}
