package outside;

import static org.junit.Assert.assertTrue;

import org.junit.Ignore;
import org.junit.Test;

public class WriteTest {
  @Test
  public void opensADraft() {
    Drafts.open("letter");
    assertTrue(Drafts.count() > 0);
  }

  @Ignore("deletes the real drafts")
  @Test
  public void startsAfresh() {
    Drafts.reset();
  }
}
