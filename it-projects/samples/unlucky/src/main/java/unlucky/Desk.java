package unlucky;

import java.time.Clock;
import java.time.LocalDate;

class Desk {
    private final Clock clock;

    Desk() {
        this(Clock.systemDefaultZone());
    }

    Desk(Clock clock) {
        this.clock = clock;
    }

    LocalDate today() {
        return LocalDate.now(clock);
    }
}
