package hotel;

import static org.testng.Assert.assertEquals;

import java.util.ArrayList;
import java.util.List;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

public class BasketTest {
    private List<String> towels;

    @BeforeMethod
    public void empty() {
        towels = new ArrayList<>();
    }

    @Test
    public void holdsARedOne() {
        towels.add("red");
        assertEquals(towels.size(), 1);
    }

    @Test
    public void holdsABlueOne() {
        towels.add("blue");
        assertEquals(towels.size(), 1);
    }
}
