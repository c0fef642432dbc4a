package dev.flaky.runner;

import static java.util.Arrays.asList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.DynamicContainer.dynamicContainer;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.ClassOrderer;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.suite.api.ConfigurationParameter;
import org.junit.platform.suite.api.SelectClasses;
import org.junit.platform.suite.api.Suite;

/** The Platform driver, in real JVMs. The static classes are what it runs. */
@SuppressWarnings("DoNotCallSuggester")
class JupiterTest {
  private static final List<String> PLATFORM = asList("framework platform");

  @Test
  void whateverLiesBelowAMethodIsAnInvocation() throws Exception {
    TestJvm jvm = new TestJvm(PLATFORM, Kinds.class, Repeated.class);
    assertEquals("free(fixed(free(a b f p(int)) free(free(n))) free(a))", jvm.tree);
    assertEquals(
        "| a[1] a[2]:AssertionFailedError | p(int)[1] p(int)[2]:AssertionFailedError f[1] f[2][1] b:skipped n | n | a",
        jvm.run(
            "Repeated#a", "Kinds#p(int)", "Kinds#f", "Kinds#b", "Inner#n", "Inner#n", "Kinds#a"));
    assertEquals(
        "| a[2]:AssertionFailedError | p(int)[2]:AssertionFailedError f[2][1]",
        jvm.run("Repeated#a [2]", "Kinds#p(int) [2]", "Kinds#f [2][1]"));
  }

  @Test
  void theParallelSwitchCountsOnlyWhereSomeTestIsConcurrent() throws Exception {
    String prefix = "junit.jupiter.execution.parallel.";
    List<String> setup =
        new ArrayList<>(asList("framework platform", "property " + prefix + "enabled true"));
    assertEquals(asList(), new TestJvm(setup, Ranked.class).parallelModes);
    setup.add("setting platform." + prefix + "mode.default concurrent");
    assertEquals(asList(prefix + "enabled=true"), new TestJvm(setup, Kinds.class).parallelModes);
  }

  @Test
  void orderersDeclareOnlyWhatTheyFix() throws Exception {
    assertEquals("free(declared(b a free(c d)))", new TestJvm(PLATFORM, Ranked.class).tree);
    String byDefault = "setting platform.junit.jupiter.testmethod.order.default ";
    List<String> setup =
        asList(
            "framework platform",
            "setting excludeTags slow",
            byDefault + MethodOrderer.MethodName.class.getName());
    assertEquals(
        "free(declared(declared(b f p(int)) free(declared(n))))",
        new TestJvm(setup, Kinds.class).tree);
  }

  @Test
  void theRootStoreLivesThroughRepeatsAndIsClosedAfterThem() throws Exception {
    Path stopped = Paths.get(SharedServer.MARK);
    Files.deleteIfExists(stopped);
    TestJvm jvm = new TestJvm(PLATFORM, First.class, Second.class);
    assertEquals("| a | a | a | a", jvm.run("Second#a", "First#a", "Second#a", "Second#a"));
    assertEquals(asList("stopped"), Files.readAllLines(stopped));
  }

  @Test
  void theMembersOfASuiteAreReorderedUnlessItDeclaresTheirOrder() throws Exception {
    TestJvm jvm = new TestJvm(PLATFORM, Both.class);
    assertEquals("free(fixed(free(free(a) declared(b a free(c d)))))", jvm.tree);
    assertEquals(
        "| b a d c | a", jvm.run("Ranked#b", "Ranked#a", "Ranked#d", "Ranked#c", "First#a"));
    assertEquals(
        "free(fixed(declared(free(a) free(a))))", new TestJvm(PLATFORM, ByName.class).tree);
  }

  @Test
  void classLevelFailuresAreNeverAnEmptyPass() throws Exception {
    TestJvm jvm = new TestJvm(PLATFORM, BrokenSetUp.class, BrokenTearDown.class);
    assertEquals(
        "| a fixture | a:IllegalStateException", jvm.run("BrokenTearDown#a", "BrokenSetUp#a"));
  }

  @Test
  void vintageTestsAreReorderedAmongJupiters() throws Exception {
    TestJvm jvm = new TestJvm(PLATFORM, JUnit4Cases.Sets.class, First.class);
    assertEquals("free(free(free(a)) free(free(free(n[0] m[0]) free(n[1] m[1]))))", jvm.tree);
    assertEquals("| n[1] m[0] n[0] | a", jvm.run("Sets#n[1]", "Sets#m[0]", "Sets#n[0]", "First#a"));
  }

  @Suite
  @SelectClasses({First.class, Ranked.class})
  static class Both {}

  @Suite
  @SelectClasses({First.class, Second.class})
  @ConfigurationParameter(
      key = ClassOrderer.DEFAULT_ORDER_PROPERTY_NAME,
      value = "org.junit.jupiter.api.ClassOrderer$ClassName")
  static class ByName {}

  static class Kinds {
    @Test
    @Tag("slow")
    void a() {}

    @Test
    @Disabled
    void b() {}

    @TestFactory
    List<DynamicNode> f() {
      return asList(
          dynamicTest("x", () -> {}), dynamicContainer("y", asList(dynamicTest("z", () -> {}))));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void p(int number) {
      assertEquals(1, number);
    }

    @Nested
    class Inner {
      @Test
      void n() {}
    }
  }

  @ParameterizedClass
  @ValueSource(ints = {1, 2})
  static class Repeated {
    @Parameter int number;

    @Test
    void a() {
      assertEquals(1, number);
    }
  }

  @TestMethodOrder(MethodOrderer.OrderAnnotation.class)
  static class Ranked {
    @Test
    @Order(2)
    void a() {}

    @Test
    @Order(1)
    void b() {}

    @Test
    void c() {}

    @Test
    void d() {}
  }

  static class SharedServer implements BeforeAllCallback {
    static final String MARK = "target/server-stopped";
    static int started;

    @Override
    public void beforeAll(ExtensionContext context) {
      context
          .getRoot()
          .getStore(ExtensionContext.Namespace.GLOBAL)
          .getOrComputeIfAbsent("server", key -> start());
    }

    private static AutoCloseable start() {
      started++;
      return () ->
          Files.write(
              Paths.get(MARK),
              asList("stopped"),
              StandardOpenOption.CREATE,
              StandardOpenOption.APPEND);
    }
  }

  @ExtendWith(SharedServer.class)
  static class First {
    @Test
    void a() {
      assertEquals(1, SharedServer.started);
    }
  }

  static class Second extends First {}

  static class BrokenSetUp extends First {
    @BeforeAll
    static void setUp() {
      throw new IllegalStateException();
    }
  }

  static class BrokenTearDown extends First {
    @AfterAll
    static void tearDown() {
      throw new IllegalStateException();
    }
  }
}
