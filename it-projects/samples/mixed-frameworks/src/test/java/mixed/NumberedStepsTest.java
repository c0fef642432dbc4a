package mixed;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class NumberedStepsTest {
    private static String order = "none";

    @Test
    @Order(1)
    void places() {
        order = "placed";
        assertEquals("placed", order);
    }

    @Test
    @Order(2)
    void pays() {
        assertEquals("placed", order);
        order = "paid";
    }

    @Test
    void getsAReceipt() {
        assertEquals("paid", order);
    }
}
