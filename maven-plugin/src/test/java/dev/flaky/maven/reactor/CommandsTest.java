package dev.flaky.maven.reactor;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.Properties;
import org.junit.jupiter.api.Test;

/** Which of the user's properties the engine gets for its commands. */
class CommandsTest {
  @Test
  void optionsOfOneRunAreLeftOut() {
    Properties given = new Properties();
    given.setProperty("db", "h2");
    given.setProperty("rat.skip", "true");
    given.setProperty("flaky.exclude", "Slow*");
    given.setProperty("flaky.seed", "7");
    given.setProperty("db.password", "x");
    assertEquals(
        Arrays.asList("-Ddb=h2", "-Ddb.password=x", "-Dflaky.exclude=Slow*", "-Drat.skip"),
        Commands.properties(given));
  }
}
