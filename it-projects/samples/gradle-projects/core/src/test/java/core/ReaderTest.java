package core;

import static org.junit.Assert.assertFalse;
import static org.junit.Assert.fail;

import java.io.Serializable;
import org.junit.Test;
import org.junit.experimental.categories.Category;

public class ReaderTest {
    @Test
    public void reads() {
        assertFalse(Flags.acrossClasses);
    }

    @Test
    public void filteredOut() {
        fail("excluded by the filter");
    }

    @Test
    @Category(Serializable.class)
    public void categorised() {
        fail("excluded by its category");
    }
}
