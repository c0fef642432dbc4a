package registries;

import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

class AppenderTest {
  private static final Logger AUDIT = (Logger) LoggerFactory.getLogger("audit");

  @Test
  void minds() {
    assertNull(AUDIT.getAppender("list"));
  }

  @Test
  void leaks() {
    ListAppender<ILoggingEvent> list = new ListAppender<>();
    list.setName("list");
    AUDIT.addAppender(list);
    assertTrue(AUDIT.isAttached(list));
  }
}
