package app;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import core.Flags;
import org.junit.jupiter.api.Test;

class Journey {
    @Test
    void sets() {
        Flags.acrossClasses = true;
        assertTrue(Flags.acrossClasses);
    }

    @Test
    void reads() {
        assertFalse(Flags.acrossClasses);
    }
}
