package registries;

import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.security.Provider;
import java.security.Security;
import org.junit.jupiter.api.Test;

class ProviderTest {
  @Test
  void minds() {
    assertNull(Security.getProvider("Shop"));
  }

  @Test
  void leaks() {
    Security.addProvider(new Provider("Shop", 1, "of the shop") {});
    assertNotNull(Security.getProvider("Shop"));
  }
}
