package servers;

import org.junit.Test;

public class CTest {
  @Test
  public void visits() throws Exception {
    Visit.pay();
  }
}
