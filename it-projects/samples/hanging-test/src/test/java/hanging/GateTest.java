package hanging;

import static org.junit.Assert.assertFalse;

import org.junit.Test;

public class GateTest {
    static boolean open = true;

    @Test
    public void closes() {
        open = false;
        assertFalse(open);
    }
}
