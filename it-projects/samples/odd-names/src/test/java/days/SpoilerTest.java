package days;

import static org.junit.Assert.assertTrue;

import org.junit.Test;

public class SpoilerTest {
    @Test
    public void spoilsThéName() {
        NamesTest.spoilt = true;
        assertTrue(NamesTest.spoilt);
    }
}
