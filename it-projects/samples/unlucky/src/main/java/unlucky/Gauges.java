package unlucky;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

class Gauges {
    private final List<WeakReference<Number>> numbers = new ArrayList<>();

    void add(Number number) {
        numbers.add(new WeakReference<>(number));
    }

    int first() {
        Number number = numbers.get(0).get();
        return number == null ? -1 : number.intValue();
    }
}
