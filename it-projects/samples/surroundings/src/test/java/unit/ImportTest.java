package unit;

import static org.junit.Assert.assertEquals;

import java.util.Scanner;
import org.junit.Test;

public class ImportTest {
  @Test
  public void readsTheUnit() {
    try (Scanner file = new Scanner(getClass().getResourceAsStream("/unit.txt"), "UTF-8")) {
      Scale.unit = file.next();
    }
    assertEquals(2, Scale.unit.length());
  }
}
