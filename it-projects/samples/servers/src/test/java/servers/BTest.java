package servers;

import org.junit.Test;

public class BTest {
  @Test
  public void visits() throws Exception {
    Visit.pay();
  }
}
