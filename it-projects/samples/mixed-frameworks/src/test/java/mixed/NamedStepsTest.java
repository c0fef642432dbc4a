package mixed;

import static org.junit.Assert.assertEquals;

import org.junit.FixMethodOrder;
import org.junit.Test;
import org.junit.runners.MethodSorters;

@FixMethodOrder(MethodSorters.NAME_ASCENDING)
public class NamedStepsTest {
    private static int step;

    @Test
    public void step1() {
        step = 1;
        assertEquals(1, step);
    }

    @Test
    public void step2() {
        assertEquals(1, step++);
    }

    @Test
    public void step3() {
        assertEquals(2, step);
    }
}
