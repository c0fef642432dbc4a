package library;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.util.ArrayList;
import java.util.List;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public class ShelfTest {
    private final List<String> shelf = new ArrayList<>();

    @DataProvider
    public Object[][] titles() {
        return new Object[][] {{"Emma"}, {"Ulysses"}};
    }

    @Test(dataProvider = "titles")
    public void lacks(String title) {
        assertEquals(shelf.indexOf(title), -1);
    }

    @Test
    public void stores() {
        shelf.add("Ulysses");
        assertTrue(shelf.contains("Ulysses"));
    }

    @Test
    public void throwsAllOut() {
        shelf.clear();
        assertTrue(shelf.isEmpty());
    }
}
