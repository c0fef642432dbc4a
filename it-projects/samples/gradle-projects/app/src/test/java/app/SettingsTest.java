package app;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import java.io.File;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class SettingsTest {
    @Test
    void hasItsProperties() {
        assertEquals("deep blue", System.getProperty("colour"));
        assertEquals("yes", System.getProperty("provided"));
    }

    @Test
    void hasItsEnvironment() {
        assertEquals("yes", System.getenv("FROM_SCRIPT"));
    }

    @Test
    void hasTheCallersEnvironment() {
        assertEquals("yes", System.getenv("FROM_CALLER"));
    }

    @Test
    void hasItsWorkingDirectory() {
        assertTrue(new File("test/java").isDirectory());
    }

    @Test
    void hasAssertions() {
        assertTrue(getClass().desiredAssertionStatus());
    }

    @Test
    @Tag("slow")
    void tagged() {
        fail("excluded by its tag");
    }
}
