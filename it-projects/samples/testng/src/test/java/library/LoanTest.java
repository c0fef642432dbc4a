package library;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import org.testng.annotations.Test;

public class LoanTest {
    private int loans;

    @Test
    public void lends() {
        assertTrue(OpeningTest.open);
        loans = 1;
    }

    @Test(dependsOnMethods = "lends")
    public void getsItBack() {
        assertEquals(loans--, 1);
    }
}
