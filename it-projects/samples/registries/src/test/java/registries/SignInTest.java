package registries;

import static org.junit.jupiter.api.Assertions.assertNull;

import org.junit.jupiter.api.Test;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.context.SecurityContextHolder;

class SignInTest {
  @Test
  void leaks() {
    SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken("clerk", ""));
  }
}

class BeforeSignInTest {
  @Test
  void minds() {
    assertNull(SecurityContextHolder.getContext().getAuthentication());
  }
}
