package replay;

import org.junit.Before;

public abstract class Loaded {
  @Before
  public void load() {
    Table.run(script());
  }

  protected String script() {
    return "tea;jam";
  }
}
