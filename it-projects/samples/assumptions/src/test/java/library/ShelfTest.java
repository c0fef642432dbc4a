package library;

import static org.junit.Assert.assertEquals;

import java.util.Arrays;
import org.junit.Test;

public class ShelfTest {
    @Test
    public void listsItsTitles() {
        assertEquals(Arrays.asList("A", "B"), new Shelf().add("B").add("A").titles());
    }

    @Test
    public void countsATitleOnce() {
        assertEquals(2, new Shelf().add("B").add("A").add("A").titles().size());
    }

    @Test
    public void labelsInCapitals() {
        assertEquals("ILIAD", Shelf.label("iliad"));
    }
}
