package file;

import static org.junit.Assert.assertFalse;

import java.io.File;
import org.junit.Test;

public class FreshStartTest {
  @Test
  public void findsNoMarker() {
    assertFalse(new File("export.done").exists());
  }
}
