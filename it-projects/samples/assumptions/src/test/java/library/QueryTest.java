package library;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class QueryTest {
    @Test
    public void joinsTwoTerms() {
        assertEquals("a=1&b=2", new Query().where("a", "1").where("b", "2").toString());
    }

    @Test
    public void joinsThreeTerms() {
        assertEquals("a=1&b=2&c=3", new Query().where("a", "1").where("b", "2").where("c", "3").toString());
    }
}
