package outside;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class DeskTest {
  @Test
  public void isTidy() {
    assertEquals(0, Drafts.count());
  }
}
