package factory;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class GreetingsTest {
  @Test
  public void canBeReplaced() {
    Greetings.use(() -> "Ahoy");
    assertEquals("Ahoy", Greetings.current().get());
  }
}
