package registries;

import static org.junit.jupiter.api.Assertions.assertEquals;

import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;

class TlsTest {
  @Test
  void minds() throws Exception {
    assertEquals("Default", SSLContext.getDefault().getProtocol());
  }

  @Test
  void leaks() throws Exception {
    SSLContext context = SSLContext.getInstance("TLSv1.2");
    context.init(null, null, null);
    SSLContext.setDefault(context);
  }
}
