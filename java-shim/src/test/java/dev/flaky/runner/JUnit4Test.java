package dev.flaky.runner;

import static java.util.Arrays.asList;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.flaky.runner.JUnit4Cases.Adapted;
import dev.flaky.runner.JUnit4Cases.Announcer;
import dev.flaky.runner.JUnit4Cases.BrokenSetUp;
import dev.flaky.runner.JUnit4Cases.BrokenTearDown;
import dev.flaky.runner.JUnit4Cases.Decorated;
import dev.flaky.runner.JUnit4Cases.Fragile;
import dev.flaky.runner.JUnit4Cases.Labelled;
import dev.flaky.runner.JUnit4Cases.Listed;
import dev.flaky.runner.JUnit4Cases.Opaque;
import dev.flaky.runner.JUnit4Cases.Plain;
import dev.flaky.runner.JUnit4Cases.Sets;
import dev.flaky.runner.JUnit4Cases.Slow;
import dev.flaky.runner.JUnit4Cases.Steps;
import dev.flaky.runner.JUnit4Cases.Wrapped;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The JUnit 3 and JUnit 4 drivers, in real JVMs. */
class JUnit4Test {
  private static final List<String> JUNIT4 = asList("framework junit4");

  @Test
  void anyOrderRunsWithRepeatsAndReturns() throws Exception {
    TestJvm jvm = new TestJvm(JUNIT4, Plain.class, Sets.class);
    assertEquals("free(free(a b c d) free(free(n[0] m[0]) free(n[1] m[1])))", jvm.tree);
    assertEquals(
        "| d:skipped c:skipped b:AssertionError a | a | n[1] m[1]:AssertionError m[0] | n[1] | a",
        jvm.run(
            "Plain#d",
            "Plain#c",
            "Plain#b",
            "Plain#a",
            "Plain#a",
            "Sets#n[1]",
            "Sets#m[1]",
            "Sets#m[0]",
            "Sets#n[1]",
            "Plain#a"));
  }

  @Test
  void runnersAreArrangedAsFarAsTheyAllow() throws Exception {
    TestJvm jvm = new TestJvm(JUNIT4, Steps.class, Opaque.class, Wrapped.class, Adapted.class);
    assertEquals("free(declared(a b) whole(a b) free(a b) free(a b))", jvm.tree);
    assertEquals(
        "| b | a | b | b a | b a",
        jvm.run(
            "Steps#b", "Steps#a", "Opaque#b", "Wrapped#b", "Wrapped#a", "Adapted#b", "Adapted#a"));
  }

  @Test
  void parameterSetsAreFoundAgainWhateverTheirLabels() throws Exception {
    TestJvm jvm = new TestJvm(JUNIT4, Labelled.class);
    assertEquals("free(fixed(free(m[same]) free(m[same][#2]) free(m[2])))", jvm.tree);
    assertEquals(
        "| m[same][#2]:AssertionError m[2]", jvm.run("Labelled#m[same][#2]", "Labelled#m[2]"));
  }

  @Test
  void aSetUpFailsItsTestsAndATearDownFailsNone() throws Exception {
    TestJvm jvm = new TestJvm(JUNIT4, Listed.class, BrokenSetUp.class, BrokenTearDown.class);
    assertEquals("free(declared(free(a[#2]) free(a[#2])) free(a) free(a))", jvm.tree);
    assertEquals(
        "| a fixture | a:IllegalStateException | a[#2] a[#2]:IllegalStateException fixture",
        jvm.run("BrokenTearDown#a", "BrokenSetUp#a", "BrokenTearDown#a[#2]", "BrokenSetUp#a[#2]"));
  }

  @Test
  void junit3KeepsItsDecoratorsAndFailsATestThatCannotBeCreated() throws Exception {
    for (String framework : asList("framework junit3", "framework junit4")) {
      TestJvm jvm = new TestJvm(asList(framework), Decorated.class, Fragile.class);
      assertEquals(
          "| testB testA | testA | testA:AssertionFailedError",
          jvm.run("Decorated#testB", "Decorated#testA", "Decorated#testA", "Fragile#testA"));
    }
  }

  @Test
  void categoriesSelectAndListenersListen() throws Exception {
    String slow = Slow.class.getName();
    assertEquals(
        "free(free(a c d))",
        new TestJvm(
                asList("framework junit4", "setting includeTags NOT (Slow OR Other)"), Plain.class)
            .tree);
    TestJvm jvm =
        new TestJvm(
            asList(
                "framework junit4",
                "setting includeTags " + slow,
                "setting listener " + Announcer.class.getName()),
            Plain.class);
    assertEquals("free(free(b))", jvm.tree);
    assertEquals("| b", jvm.run("Plain#b"));
  }
}
