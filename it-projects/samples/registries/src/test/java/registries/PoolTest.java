package registries;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class PoolTest {
  @Test
  void leaks() throws Exception {
    Workers.POOL.shutdown();
  }
}

class BeforePoolTest {
  @Test
  void minds() throws Exception {
    assertEquals("done", Workers.POOL.submit(() -> "done").get());
  }
}
