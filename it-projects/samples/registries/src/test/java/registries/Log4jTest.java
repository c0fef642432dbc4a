package registries;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.config.Configurator;
import org.junit.jupiter.api.Test;

class Log4jTest {
  @Test
  void leaks() {
    Configurator.setRootLevel(Level.DEBUG);
    assertTrue(LogManager.getRootLogger().isDebugEnabled());
  }
}

class BeforeLog4jTest {
  @Test
  void minds() {
    assertFalse(LogManager.getLogger("stock").isDebugEnabled());
  }
}
