package mixed;

import static org.junit.Assert.assertTrue;

import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

@RunWith(Parameterized.class)
public class GreetingTest {
    @Parameterized.Parameter
    public String spoken;

    @Parameterized.Parameters
    public static Object[] guests() {
        return new Object[] {"en", "en fr"};
    }

    @Test
    public void isUnderstood() {
        assertTrue(spoken.contains(Office.language));
    }
}
