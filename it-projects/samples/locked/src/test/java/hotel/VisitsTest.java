package hotel;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class VisitsTest {
    private static final List<String> VISITS = Collections.synchronizedList(new ArrayList<>());

    @Test
    void areNotedQuickly() {
        VISITS.add("quick");
        long start = System.nanoTime();
        VISITS.add("again");
        assertTrue(VISITS.contains("quick") && System.nanoTime() - start < 300_000_000);
    }

    @Test
    void areNotedSlowly() throws InterruptedException {
        Thread.sleep(400);
        VISITS.add("slow");
        assertTrue(VISITS.contains("slow"));
    }
}
