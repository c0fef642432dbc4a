package stream;

import static org.junit.Assert.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.Test;

public class MuteTest {
  @Test
  public void closesTheErrors() {
    PrintStream closed = new PrintStream(new ByteArrayOutputStream());
    closed.close();
    System.setErr(closed);
    System.err.println();
    assertTrue(System.err.checkError());
  }
}
