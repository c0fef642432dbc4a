package registries;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;

class ReactorTest {
  @Test
  void minds() {
    assertEquals(1, Mono.just(1).map(one -> one).block());
  }

  @Test
  void leaks() {
    Hooks.onLastOperator(last -> Mono.empty());
  }
}
