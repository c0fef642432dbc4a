package registries;

import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.net.ProxySelector;
import org.junit.jupiter.api.Test;

class ProxyTest {
  @Test
  void leaks() {
    ProxySelector.setDefault(null);
    assertNull(ProxySelector.getDefault());
  }
}

class BeforeProxyTest {
  @Test
  void minds() {
    assertNotNull(ProxySelector.getDefault());
  }
}
