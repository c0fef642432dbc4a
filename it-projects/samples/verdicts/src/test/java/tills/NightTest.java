package tills;

import org.junit.jupiter.api.Test;

class NightTest {
    @Test
    void waitsForTheMorning() throws InterruptedException {
        Thread.sleep(3_600_000);
    }
}
