package singleton;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class RegistryTest {
  @Test
  public void startsEmpty() {
    assertEquals(0, Registry.instance().size());
  }
}
