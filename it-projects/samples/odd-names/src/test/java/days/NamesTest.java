package days;

import static org.junit.Assert.assertFalse;

import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

@RunWith(Parameterized.class)
public class NamesTest {
    static boolean spoilt;

    @Parameterized.Parameter public String name;

    @Parameterized.Parameters(name = "{0}")
    public static Object[] names() {
        return new Object[] {"it's \"a/b\\c\", $NAME `é` *\r\nand a second line"};
    }

    @Test
    public void reads() {
        assertFalse("it was spoilt", spoilt);
    }
}
