package core;

import static org.junit.Assert.assertTrue;

import org.junit.Test;

public class SetterTest {
    @Test
    public void sets() {
        Flags.acrossClasses = true;
        assertTrue(Flags.acrossClasses);
    }
}
