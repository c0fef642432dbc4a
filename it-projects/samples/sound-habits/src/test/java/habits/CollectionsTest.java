package habits;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.ConcurrentModificationException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.junit.Test;

public class CollectionsTest {
    private static final Set<String> SHARED = new HashSet<>(Arrays.asList("x", "y", "z"));
    private static final List<String> FIRST_PASS = new ArrayList<>(SHARED);

    private static <M extends Map<String, Integer>> M filled(M map) {
        for (String key : new String[] {"d", "a", "c", "b"}) {
            map.put(key, key.charAt(0) - 'a');
        }
        return map;
    }

    private static List<Map<String, Integer>> unorderedMaps() {
        return Arrays.asList(
                filled(new HashMap<>()),
                filled(new ConcurrentHashMap<>()),
                filled(new IdentityHashMap<>()),
                filled(new WeakHashMap<>()));
    }

    @Test
    public void everyPassOverAMapAgrees() {
        for (Map<String, Integer> map : unorderedMaps()) {
            if (map instanceof WeakHashMap) {
                // The JDK's own iterates backwards, but streams forwards.
                continue;
            }
            List<String> keys = new ArrayList<>();
            map.forEach((key, value) -> keys.add(key));
            assertArrayEquals(keys.toArray(), map.keySet().toArray());
            assertEquals(keys.toString(), map.keySet().toString());
            assertEquals(keys, map.entrySet().stream().map(Map.Entry::getKey).collect(Collectors.toList()));
            assertEquals(keys.stream().map(map::get).collect(Collectors.toList()), new ArrayList<>(map.values()));
            assertEquals(new LinkedHashMap<>(map).toString(), map.toString());
        }
    }

    @Test
    public void passesAgreeFromOneTestToTheNext() {
        assertEquals(FIRST_PASS, SHARED.stream().collect(Collectors.toList()));
    }

    @Test
    public void changesDuringAPassReachTheMap() {
        for (Map<String, Integer> map : unorderedMaps()) {
            map.values().removeIf(value -> value % 2 == 0);
            map.entrySet().forEach(entry -> entry.setValue(entry.getValue() * 10));
            map.replaceAll((key, value) -> value + 1);
            assertEquals("{b=11, d=31}", new TreeMap<>(map).toString());
        }
    }

    @Test
    public void aPassStillFailsFast() {
        Map<String, Integer> map = filled(new HashMap<>());
        assertThrows(ConcurrentModificationException.class, () -> {
            for (String key : map.keySet()) {
                map.remove(key);
            }
        });
    }

    @Test
    public void linkedCollectionsKeepTheirOrder() {
        assertEquals("{d=3, a=0, c=2, b=1}", filled(new LinkedHashMap<>()).toString());
        assertArrayEquals(new Integer[] {3, 1, 2}, new LinkedHashSet<>(Arrays.asList(3, 1, 2)).toArray());
    }

    @Test
    public void reflectionIsSortedBeforeItIsCompared() {
        List<String> names = new ArrayList<>();
        Arrays.stream(CollectionsTest.class.getDeclaredFields()).forEach(field -> names.add(field.getName()));
        Collections.sort(names);
        assertEquals(Arrays.asList("FIRST_PASS", "SHARED"), names);
    }
}
