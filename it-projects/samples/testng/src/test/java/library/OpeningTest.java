package library;

import org.testng.annotations.BeforeSuite;

/** Has no tests, but every other class relies on it. */
public class OpeningTest {
    static boolean open;

    @BeforeSuite
    public void opens() {
        open = true;
    }
}
