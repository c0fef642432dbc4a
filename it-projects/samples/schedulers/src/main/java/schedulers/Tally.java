package schedulers;

import java.util.concurrent.atomic.AtomicInteger;

class Tally {
    private final AtomicInteger count = new AtomicInteger();

    void add() {
        count.set(count.get() + 1);
    }

    int count() {
        return count.get();
    }
}
