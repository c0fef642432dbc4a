package inherited;

import org.junit.After;

public abstract class Watched {
  @After
  public void noErrors() {
    Log.finish();
  }
}
