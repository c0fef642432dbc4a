package helped;

import static org.junit.Assert.assertFalse;

import org.junit.After;
import org.junit.Test;

public class SaveTest {
  @After
  public void close() {
    Thread.yield();
  }

  @After
  public void finish() {
    noErrors();
  }

  @Test
  public void saves() {
    Log.add(System.getProperty("outcome", "saved"));
  }

  private static void noErrors() {
    assertFalse(Log.has("error"));
  }
}
