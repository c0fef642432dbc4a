package inherited;

import static org.junit.Assert.assertFalse;

import org.junit.Test;

public class SaveTest extends Watched {
  @Test
  public void saves() {
    Log.add(System.getProperty("outcome", "saved"));
  }

  @Test
  public void isQuiet() {
    assertFalse(Log.has("saved"));
  }
}
