package registries;

import static org.junit.jupiter.api.Assertions.assertNull;

import java.net.Authenticator;
import java.net.PasswordAuthentication;
import org.junit.jupiter.api.Test;

class LoginTest {
  @Test
  void minds() {
    assertNull(Authenticator.requestPasswordAuthentication(null, 0, "http", "", "basic"));
  }

  @Test
  void leaks() {
    Authenticator.setDefault(
        new Authenticator() {
          @Override
          protected PasswordAuthentication getPasswordAuthentication() {
            return new PasswordAuthentication("clerk", new char[0]);
          }
        });
  }
}
