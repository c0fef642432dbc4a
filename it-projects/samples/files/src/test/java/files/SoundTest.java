package files;

import java.nio.file.*;
import org.junit.Test;

/** Each fails only on what an earlier JVM left, or on what another JVM is doing. */
public class SoundTest {
  @Test
  public void createsInBuildDirectory() throws Exception {
    Files.createFile(Files.createDirectory(Paths.get("target/export")).resolve("a.csv"));
  }

  @Test
  public void createsInTemporaryDirectory() throws Exception {
    Files.createFile(Paths.get(System.getProperty("java.io.tmpdir"), "files-sample.txt"));
  }

  @Test
  public void tidiesUp() throws Exception {
    Path busy = Files.createFile(Paths.get("busy"));
    Thread.sleep(50);
    Files.delete(busy);
  }

  @Test
  public void recreatesTheUsersFile() throws Exception {
    Path notes = Paths.get("notes.txt");
    byte[] content = Files.readAllBytes(notes);
    Files.delete(notes);
    Files.write(notes, content);
  }
}
