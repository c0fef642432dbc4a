package registries;

import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verifyNoInteractions;

import org.junit.jupiter.api.Test;

class CallsTest {
  private static final Runnable BELL = mock(Runnable.class);

  @Test
  void minds() {
    verifyNoInteractions(BELL);
  }

  @Test
  void leaks() {
    BELL.run();
  }
}
