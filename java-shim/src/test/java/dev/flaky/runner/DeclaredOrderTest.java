package dev.flaky.runner;

import static java.util.Arrays.asList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.runner.RunWith;
import org.junit.runners.BlockJUnit4ClassRunner;
import org.junit.runners.model.FrameworkMethod;
import org.junit.runners.model.InitializationError;
import org.testng.IMethodInstance;
import org.testng.IMethodInterceptor;
import org.testng.ITestContext;
import org.testng.annotations.Listeners;

/** Orders that a project declares in code of its own. The static classes are what runs. */
class DeclaredOrderTest {
  private static final List<String> JUNIT4 = asList("framework junit4");
  private static final List<String> TESTNG = asList("framework testng");

  @Test
  void aRunnerThatSortsDeclaresItsOrderEvenIfThatIsTheUsualOne() throws Exception {
    assertEquals(
        "free(declared(c b a) declared(a b c))",
        new TestJvm(JUNIT4, Falling.class, Rising.class).tree);
  }

  @Test
  void aRunnerThatShufflesOrOnlyRemembersDeclaresNothing() throws Exception {
    String tree = new TestJvm(JUNIT4, Shuffled.class, Remembered.class).tree;
    assertTrue(tree.matches("free\\(free\\(. . .\\) free\\(a b c\\)\\)"), tree);
  }

  @Test
  void anInterceptorDeclaresOnlyWhatItInsistsOn() throws Exception {
    TestJvm jvm = new TestJvm(TESTNG, Intercepted.class);
    assertEquals("free(declared(logIn free(a b)))", jvm.tree);
    assertEquals("| logIn b a", jvm.run("Intercepted#logIn", "Intercepted#b", "Intercepted#a"));
  }

  @Test
  void testNgIsGivenAnyOptionThatItKnows() throws Exception {
    String selector = "setting testng.methodselectors " + NoB.class.getName() + ":1";
    assertEquals(
        "free(declared(logIn a))",
        new TestJvm(asList("framework testng", selector), Intercepted.class).tree);
  }

  public static class NoB implements org.testng.IMethodSelector {
    @Override
    public boolean includeMethod(
        org.testng.IMethodSelectorContext context,
        org.testng.ITestNGMethod method,
        boolean isTest) {
      context.setStopped(true);
      return !method.getMethodName().equals("b");
    }

    @Override
    public void setTestMethods(List<org.testng.ITestNGMethod> methods) {}
  }

  public static class LogInFirst implements IMethodInterceptor {
    @Override
    public List<IMethodInstance> intercept(List<IMethodInstance> methods, ITestContext context) {
      List<IMethodInstance> chosen = new ArrayList<>(methods);
      chosen.removeIf(method -> method.getMethod().getMethodName().equals("manual"));
      chosen.sort(
          Comparator.comparing(method -> !method.getMethod().getMethodName().equals("logIn")));
      return chosen;
    }
  }

  @Listeners(LogInFirst.class)
  public static class Intercepted {
    @org.testng.annotations.Test
    public void a() {}

    @org.testng.annotations.Test
    public void b() {}

    @org.testng.annotations.Test
    public void logIn() {}

    @org.testng.annotations.Test
    public void manual() {}
  }

  public static class ByClassName extends BlockJUnit4ClassRunner {
    private List<FrameworkMethod> remembered;

    public ByClassName(Class<?> type) throws InitializationError {
      super(type);
    }

    @Override
    protected List<FrameworkMethod> computeTestMethods() {
      List<FrameworkMethod> methods = new ArrayList<>(super.computeTestMethods());
      Class<?> type = getTestClass().getJavaClass();
      if (type == Remembered.class) {
        remembered = remembered == null ? methods : remembered;
        return new ArrayList<>(remembered);
      }
      methods.sort(Comparator.comparing(FrameworkMethod::getName));
      if (type == Falling.class) {
        Collections.reverse(methods);
      } else if (type == Shuffled.class) {
        Collections.shuffle(methods);
      }
      return methods;
    }
  }

  @RunWith(ByClassName.class)
  public static class Rising {
    @org.junit.Test
    public void a() {}

    @org.junit.Test
    public void b() {}

    @org.junit.Test
    public void c() {}
  }

  public static class Falling extends Rising {}

  public static class Shuffled extends Rising {}

  public static class Remembered extends Rising {}
}
