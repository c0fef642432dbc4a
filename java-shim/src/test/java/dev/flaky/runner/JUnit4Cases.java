package dev.flaky.runner;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.junit.Assume.assumeTrue;

import junit.extensions.TestSetup;
import junit.framework.JUnit4TestAdapter;
import junit.framework.TestCase;
import junit.framework.TestSuite;
import org.junit.AfterClass;
import org.junit.BeforeClass;
import org.junit.FixMethodOrder;
import org.junit.Ignore;
import org.junit.Test;
import org.junit.experimental.categories.Category;
import org.junit.runner.Description;
import org.junit.runner.RunWith;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.Filterable;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.RunListener;
import org.junit.runner.notification.RunNotifier;
import org.junit.runners.BlockJUnit4ClassRunner;
import org.junit.runners.MethodSorters;
import org.junit.runners.Parameterized;
import org.junit.runners.Suite;
import org.junit.runners.model.InitializationError;

/** What {@link JUnit4Test} runs. */
@SuppressWarnings("DoNotCallSuggester")
public final class JUnit4Cases {
  private static boolean announced;
  private static boolean decorated;
  private static boolean spoiled;

  private JUnit4Cases() {}

  public interface Slow {}

  public static class Announcer extends RunListener {
    @Override
    public void testRunStarted(Description description) {
      announced = true;
    }
  }

  public static class Plain {
    @Test
    public void a() {}

    @Test
    @Category(Slow.class)
    public void b() {
      assertTrue(announced);
    }

    @Test
    @Ignore
    public void c() {}

    @Test
    public void d() {
      assumeTrue(false);
    }
  }

  public abstract static class TakesANumber {
    @Parameterized.Parameter public int number;

    @Test
    public void m() {
      assertEquals(1, number);
    }
  }

  @RunWith(Parameterized.class)
  public static class Sets extends TakesANumber {
    @Parameterized.Parameters
    public static Object[] numbers() {
      return new Object[] {1, 2};
    }

    @Test
    public void n() {}
  }

  @RunWith(Parameterized.class)
  public static class Labelled extends TakesANumber {
    @Parameterized.Parameter(1)
    public Object label;

    @Parameterized.Parameters(name = "{1}")
    public static Object[][] numbers() {
      return new Object[][] {{1, "same"}, {2, "same"}, {1, new Object()}};
    }
  }

  public abstract static class TwoTests {
    @Test
    public void a() {}

    @Test
    public void b() {}
  }

  @FixMethodOrder(MethodSorters.NAME_ASCENDING)
  public static class Steps extends TwoTests {}

  @RunWith(OpaqueRunner.class)
  public static class Opaque extends TwoTests {}

  @RunWith(FilteringRunner.class)
  public static class Wrapped extends TwoTests {}

  public static class Adapted extends TwoTests {
    public static junit.framework.Test suite() {
      return new JUnit4TestAdapter(Adapted.class);
    }
  }

  public static class OpaqueRunner extends Runner {
    final BlockJUnit4ClassRunner delegate;

    public OpaqueRunner(Class<?> type) throws InitializationError {
      delegate = new BlockJUnit4ClassRunner(type);
    }

    @Override
    public Description getDescription() {
      return delegate.getDescription();
    }

    @Override
    public void run(RunNotifier notifier) {
      delegate.run(notifier);
    }
  }

  public static class FilteringRunner extends OpaqueRunner implements Filterable {
    public FilteringRunner(Class<?> type) throws InitializationError {
      super(type);
    }

    @Override
    public void filter(Filter filter) throws NoTestsRemainException {
      delegate.filter(filter);
    }
  }

  public static class BrokenSetUp {
    @BeforeClass
    public static void setUp() {
      throw new IllegalStateException();
    }

    @Test
    public void a() {}
  }

  public static class BrokenTearDown {
    @AfterClass
    public static void tearDown() {
      throw new IllegalArgumentException();
    }

    @Test
    public void a() {}
  }

  @RunWith(Suite.class)
  @Suite.SuiteClasses({BrokenTearDown.class, BrokenSetUp.class})
  public static class Listed {}

  public static class Decorated extends TestCase {
    private static final TestSuite CACHED = new TestSuite(Decorated.class);

    public static junit.framework.Test suite() {
      return new TestSetup(CACHED) {
        @Override
        protected void setUp() {
          decorated = true;
        }
      };
    }

    public void testA() {
      assertTrue(decorated);
    }

    public void testB() {
      spoiled = true;
    }
  }

  public static class Fragile extends TestCase {
    public Fragile() {
      assertFalse(spoiled);
    }

    public void testA() {}
  }
}
