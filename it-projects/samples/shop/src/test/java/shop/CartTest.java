package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class CartTest {
    @Test
    void total() {
        assertEquals(1200, new Cart().add(400).add(600).total("FR"));
    }

    @Test
    void tax() {
        assertEquals(190, new Cart().add(1000).tax("DE"));
    }

    @Test
    void startsEmpty() {
        assertEquals(0, new Cart().total("FR"));
    }
}
