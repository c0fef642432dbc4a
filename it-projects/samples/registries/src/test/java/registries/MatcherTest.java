package registries;

import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.ArgumentMatchers.anyString;
import static org.mockito.Mockito.mock;

import org.junit.jupiter.api.Test;

class MatcherTest {
  @Test
  void leaks() {
    assertTrue("open".startsWith(anyString()));
  }
}

class BeforeMatcherTest {
  @Test
  void minds() {
    assertNotNull(mock(Comparable.class));
  }
}
