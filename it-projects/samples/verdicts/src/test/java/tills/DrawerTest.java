package tills;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DrawerTest {
    static final List<Integer> COINS = new ArrayList<>();

    /** The second input trips over the first. The third is simply wrong. */
    @ParameterizedTest
    @ValueSource(ints = {5, 20, -1})
    void holdsOneCoin(int coin) {
        assertTrue(coin > 0);
        COINS.add(coin);
        assertEquals(1, COINS.size());
    }
}
