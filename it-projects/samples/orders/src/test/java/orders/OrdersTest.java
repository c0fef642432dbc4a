package orders;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;

import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

public class OrdersTest {
  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @Retention(RetentionPolicy.RUNTIME)
  @interface First {}

  @Retention(RetentionPolicy.RUNTIME)
  @interface Second {}

  @First
  @Second
  interface Pair {
    int LEFT = 1;
    int RIGHT = 2;
  }

  @Test
  public void concurrentMap() {
    assertEquals("[1, 2]", filled(new ConcurrentHashMap<>()).keySet().toString());
  }

  @Test
  public void weakMap() {
    assertEquals(2, (int) filled(new WeakHashMap<>()).keySet().iterator().next());
  }

  @Test
  public void forEach() {
    List<Integer> keys = new ArrayList<>();
    filled(new HashMap<>()).forEach((key, value) -> keys.add(key));
    assertEquals(List.of(1, 2), keys);
  }

  @Test
  public void stream() {
    Set<Integer> set = new HashSet<>(List.of(1, 2));
    assertEquals(List.of(1, 2), set.stream().collect(Collectors.toList()));
  }

  @Test
  public void identityMaps() {
    Map<Integer, Integer> one = new IdentityHashMap<>();
    Map<Integer, Integer> other = new IdentityHashMap<>();
    for (int key = 0; key < 5; key++) {
      one.put(key, key);
      other.put(key, key);
    }
    assertEquals(one.toString(), other.toString());
  }

  @Test
  public void immutableSets() {
    assertEquals("" + Set.of(1, 2, 3, 4, 5), "" + Set.of(1, 2, 3, 4, 5));
  }

  @Test
  public void immutableMaps() {
    assertEquals("" + Map.of(1, 1, 2, 2, 3, 3, 4, 4), "" + Map.of(1, 1, 2, 2, 3, 3, 4, 4));
  }

  @Test
  public void fields() {
    assertEquals("LEFT", Pair.class.getDeclaredFields()[0].getName());
  }

  @Test
  public void annotations() {
    assertEquals(First.class, Pair.class.getAnnotations()[0].annotationType());
  }

  @Test
  public void methods() {
    assertArrayEquals(List.class.getMethods(), Elsewhere.methods());
  }

  @Test
  public void listings() throws IOException {
    for (int name = 0; name < 5; name++) {
      folder.newFile("file" + name);
    }
    assertArrayEquals(folder.getRoot().list(), Elsewhere.names(folder.getRoot()));
  }

  private static Map<Integer, Integer> filled(Map<Integer, Integer> map) {
    map.put(1, 1);
    map.put(2, 2);
    return map;
  }
}
