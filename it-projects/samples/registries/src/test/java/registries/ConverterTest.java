package registries;

import static org.junit.jupiter.api.Assertions.assertNotNull;

import org.apache.commons.beanutils.ConvertUtils;
import org.junit.jupiter.api.Test;

class ConverterTest {
  @Test
  void leaks() {
    ConvertUtils.deregister(Integer.class);
  }
}

class BeforeConverterTest {
  @Test
  void minds() {
    assertNotNull(ConvertUtils.lookup(Integer.class));
  }
}
