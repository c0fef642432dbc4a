package careless;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.File;
import java.io.FileWriter;
import java.io.Writer;
import java.nio.file.*;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.Test;

/** Each fails unless its file was put back after the last run. */
public class MoversTest {
  private static final Path TEMP = Paths.get(System.getProperty("java.io.tmpdir"));

  @Test
  public void toTheTemporaryFolder() throws Exception {
    Files.move(Paths.get("nio.conf"), Files.createTempDirectory("aside").resolve("nio.conf"));
  }

  @Test
  public void toTheBuildDirectory() {
    assertTrue(new File("io.conf").renameTo(new File("target/io.conf")));
  }

  @Test
  public void aFolder() throws Exception {
    Files.move(Paths.get("data"), Paths.get("target/data"));
  }

  @Test
  public void fromOutside() throws Exception {
    Files.move(Paths.get("../outside.conf"), TEMP.resolve("outside.conf"));
  }

  @Test
  public void overAnother() throws Exception {
    Files.move(Paths.get("winner.conf"), Paths.get("loser.conf"), REPLACE_EXISTING);
  }

  @Test
  public void afterABackup() throws Exception {
    Files.copy(Paths.get("rewritten.conf"), TEMP.resolve("backup"));
    try (Writer writer = new FileWriter("rewritten.conf")) {
      writer.write("by a test");
    }
  }

  @Test
  public void overwritesOneOutside() throws Exception {
    assertEquals("the only ../home/a.conf", new String(Files.readAllBytes(Paths.get("../home/a.conf"))));
    Files.write(Paths.get("../home/a.conf"), "by a test".getBytes(), StandardOpenOption.CREATE);
  }

  @Test
  public void byAChild() throws Exception {
    assertEquals(0, new ProcessBuilder("mv", "../child.conf", TEMP.toString()).start().waitFor());
  }

  @Test
  public void byAScript() throws Exception {
    assertEquals(0, new ProcessBuilder("sh", "move.sh", TEMP.toString()).start().waitFor());
  }

  @Test
  public void opensOneUp() throws Exception {
    Path file = Paths.get("private.conf");
    assertEquals("rw-r-----", PosixFilePermissions.toString(Files.getPosixFilePermissions(file)));
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-rw-rw-"));
  }

  @Test
  public void fillsACache() throws Exception {
    Path cache = Files.createDirectories(Paths.get(System.getenv("XDG_CACHE_HOME"), "tool"));
    if (Files.notExists(cache.resolve("download"))) {
      Files.write(cache.resolve("download"), new byte[1]);
      Files.write(Paths.get("../downloads"), "x".getBytes(), StandardOpenOption.APPEND);
    }
  }
}
