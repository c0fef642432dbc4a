package unlucky;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ReferenceTest {
    @Test
    void readsAGauge() {
        Gauges gauges = new Gauges();
        gauges.add(new AtomicInteger(7));
        assertEquals(7, gauges.first());
    }

    @Test
    void findsWhatWasCached() {
        SoftReference<List<String>> cached = new SoftReference<>(new ArrayList<>());
        assertNotNull(cached.get());
    }

    @Test
    void remembersAKey() {
        Map<Object, String> labels = new WeakHashMap<>();
        labels.put(new Object(), "a");
        assertFalse(labels.keySet().toString().equals("[]"));
    }
}
