package dev.flaky.runner;

import static java.util.Arrays.asList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Semaphore;
import junit.framework.TestCase;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The runner's JVM as tests see it, and what they can do to it. */
class MainTest {
  private static TestJvm jvm;

  @BeforeAll
  static void discover() throws Exception {
    jvm =
        new TestJvm(
            asList("framework junit4", "assertions", "property answer 4\t2"),
            Rough.class,
            Late.class);
  }

  @Test
  void theJvmLooksLikeTheBuilds() throws Exception {
    assertEquals(
        "| testSurroundings | testIsInitialised",
        jvm.run("Rough#testSurroundings", "Late#testIsInitialised"));
  }

  @Test
  void anInterruptAndLostStreamsStayWithoutBreakingTheChannel() throws Exception {
    assertEquals(
        "| testWrecks testIsInterrupted", jvm.run("Rough#testWrecks", "Rough#testIsInterrupted"));
  }

  @Test
  void aFullHeapFailsOneTest() throws Exception {
    assertEquals(
        "| testFillsTheHeap:OutOfMemoryError | testIsInitialised",
        jvm.run("Rough#testFillsTheHeap", "Late#testIsInitialised"));
  }

  @Test
  void failuresAreBoundedAndNeedNoWorkingMessage() throws Exception {
    List<List<String>> messages = jvm.messages("Rough#testThrowsALot", "Rough#testThrowsNonsense");
    List<String> huge = messages.get(2);
    assertTrue(huge.get(5).startsWith("a\tb\\\r\né"));
    assertTrue(huge.get(5).length() + huge.get(7).length() < 20_000);
    assertTrue(huge.get(6).startsWith("MainTest.java:"));
    assertEquals("(getMessage threw java.lang.IllegalStateException)", messages.get(4).get(5));
  }

  @Test
  void aMissingProbeIsOneWarning() throws Exception {
    TestJvm probed = new TestJvm(asList("framework junit4", "probe"), Late.class);
    assertEquals("warning | testIsInitialised", probed.run("Late#testIsInitialised"));
  }

  @Test
  void aBlockedJvmDumpsItsThreadsAndEndsWithItsChannel() throws Exception {
    try (TestJvm.Connection runner = jvm.start("Rough#testBlocks")) {
      assertEquals(asList("enter", "0"), runner.receive());
      assertEquals(asList("start", "0", ""), runner.receive());
      runner.send("dump");
      assertTrue(runner.receive().get(1).startsWith("\"main\""));
      runner.socket.close();
      assertNotEquals(0, runner.process.waitFor());
    }
  }

  /** JUnit 3, which leaves the interrupt flag alone. */
  public static class Rough extends TestCase {
    private static final List<long[]> HOARD = new ArrayList<>();

    public void testSurroundings() throws IOException {
      assertEquals("main", Thread.currentThread().getName());
      assertSame(
          ClassLoader.getSystemClassLoader(), Thread.currentThread().getContextClassLoader());
      assertEquals(
          1,
          Thread.getAllStackTraces().keySet().stream()
              .filter(thread -> !thread.isDaemon())
              .count());
      assertEquals(-1, System.in.read());
      assertEquals("4\t2", System.getProperty("answer"));
      assertTrue(Rough.class.desiredAssertionStatus());
      assertNull(System.getProperty("late"));
    }

    public void testWrecks() {
      System.setIn(new ByteArrayInputStream(new byte[0]));
      System.out.close();
      System.setErr(null);
      new Thread(() -> new Semaphore(0).acquireUninterruptibly()).start();
      Thread.currentThread().interrupt();
    }

    public void testIsInterrupted() {
      assertTrue(Thread.currentThread().isInterrupted());
    }

    public void testFillsTheHeap() {
      while (HOARD.add(new long[1000])) {
        assertFalse(HOARD.isEmpty());
      }
    }

    public void testThrowsALot() {
      fail("a\tb\\\r\né" + String.join("", Collections.nCopies(100_000, "long ")));
    }

    public void testThrowsNonsense() {
      throw new Nonsense();
    }

    public void testBlocks() {
      new Semaphore(0).acquireUninterruptibly();
    }
  }

  public static class Late extends TestCase {
    static {
      System.setProperty("late", "initialised");
    }

    public void testIsInitialised() {
      assertEquals("initialised", System.getProperty("late"));
    }
  }

  private static final class Nonsense extends RuntimeException {
    private static final long serialVersionUID = 1L;

    @Override
    public String getMessage() {
      throw new IllegalStateException();
    }
  }
}
