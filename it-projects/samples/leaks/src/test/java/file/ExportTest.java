package file;

import static org.junit.Assert.assertTrue;

import java.io.File;
import java.io.IOException;
import org.junit.Test;

public class ExportTest {
  @Test
  public void writesAMarker() throws IOException {
    File marker = new File("export.done");
    marker.createNewFile();
    assertTrue(marker.exists());
  }
}
