package initialiser;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class PoolTest {
  @Test
  public void hasFourWorkers() {
    assertEquals(4, Pool.size());
  }
}
