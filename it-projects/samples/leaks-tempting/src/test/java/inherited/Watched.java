package inherited;

import static org.junit.Assert.assertFalse;

import org.junit.After;

public abstract class Watched {
  @After
  public void noErrors() {
    assertFalse(Log.has("error"));
  }
}
