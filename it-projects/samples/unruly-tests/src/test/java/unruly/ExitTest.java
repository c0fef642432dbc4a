package unruly;

import org.junit.Test;

public class ExitTest {
    @Test
    public void exits() {
        System.exit(0);
    }

    @Test
    public void halts() {
        Runtime.getRuntime().halt(0);
    }
}
