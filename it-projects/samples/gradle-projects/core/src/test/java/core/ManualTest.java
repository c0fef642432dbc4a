package core;

import static org.junit.Assert.fail;

import org.junit.Test;

public class ManualTest {
    @Test
    public void excluded() {
        fail("excluded by a closure");
    }
}
