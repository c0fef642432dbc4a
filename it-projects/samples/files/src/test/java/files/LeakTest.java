package files;

import static org.junit.Assert.*;

import java.nio.file.*;
import org.junit.Test;

public class LeakTest {
  private static final Path PRICES = Paths.get("target/test-classes/prices.txt");

  @Test
  public void rewritesPrices() throws Exception {
    Files.write(PRICES, "changed".getBytes());
  }

  @Test
  public void readsPrices() throws Exception {
    assertEquals("original", new String(Files.readAllBytes(PRICES)));
  }

  @Test
  public void leavesLock() throws Exception {
    Files.write(Paths.get("shop.lock"), new byte[0]);
  }

  @Test
  public void expectsNoLock() {
    assertFalse(Files.exists(Paths.get("shop.lock")));
  }
}
