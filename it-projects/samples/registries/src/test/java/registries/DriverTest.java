package registries;

import static org.junit.jupiter.api.Assertions.assertNotNull;

import java.sql.DriverManager;
import org.junit.jupiter.api.Test;

class DriverTest {
  @Test
  void minds() throws Exception {
    assertNotNull(DriverManager.getDriver("jdbc:h2:mem:"));
  }

  @Test
  void leaks() throws Exception {
    DriverManager.deregisterDriver(DriverManager.getDriver("jdbc:h2:mem:"));
  }
}
