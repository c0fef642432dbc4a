package registries;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

class LevelTest {
  @Test
  void leaks() {
    ((Logger) LoggerFactory.getLogger("shop")).setLevel(Level.ERROR);
    assertFalse(LoggerFactory.getLogger("shop").isWarnEnabled());
  }
}

class BeforeLevelTest {
  @Test
  void minds() {
    assertTrue(LoggerFactory.getLogger("shop.cart").isInfoEnabled());
  }
}
