package mixed;

import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class NoPowerTest {
    @BeforeAll
    static void switchOn() {
        throw new IllegalStateException("no power");
    }

    @Test
    void heats() {}

    @Test
    void lights() {}
}
