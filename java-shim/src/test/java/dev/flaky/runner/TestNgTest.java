package dev.flaky.runner;

import static java.util.Arrays.asList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.BeforeSuite;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** The TestNG driver, in real JVMs. The static classes are what it runs. */
class TestNgTest {
  private static final List<String> TESTNG = asList("framework testng");
  private static boolean suiteIsUp;

  @org.junit.jupiter.api.Test
  void dependenciesAndPrioritiesAreDeclaredAndStillTakeEffect() throws Exception {
    TestJvm jvm = new TestJvm(TESTNG, Ranked.class, Dependent.class);
    assertEquals("free(declared(free(b c) a) free(m z a n 5>4 6>3))", jvm.tree);
    assertEquals(
        "| z a | a m:IllegalStateException n:skipped | c b a",
        jvm.run(
            "Dependent#z",
            "Dependent#a",
            "Dependent#a",
            "Dependent#m",
            "Dependent#n",
            "Ranked#c",
            "Ranked#b",
            "Ranked#a"));
  }

  @org.junit.jupiter.api.Test
  void aSubsetBringsItsFactoriesAndTheSuitesSetUp() throws Exception {
    TestJvm jvm = new TestJvm(TESTNG, SuiteSetUp.class, Maker.class);
    assertEquals(
        "| m[1][1] m[1][2]:AssertionFailedError m[2][1]:AssertionFailedError m[2][2]",
        jvm.run("Made#m"));
  }

  @org.junit.jupiter.api.Test
  void aBrokenSetUpOrTearDownFailsItsTest() throws Exception {
    TestJvm jvm = new TestJvm(TESTNG, BrokenSetUp.class, BrokenTearDown.class);
    assertEquals(
        "| a:IllegalArgumentException | a:IllegalStateException",
        jvm.run("BrokenTearDown#a", "BrokenSetUp#a"));
  }

  @org.junit.jupiter.api.Test
  void rowsAndRepeatsCanBeChosenAndParallelModesAreNamed() throws Exception {
    TestJvm jvm =
        new TestJvm(asList("framework testng", "setting testng.parallel methods"), Rows.class);
    assertEquals(
        "| odd[2]:AssertionFailedError odd[3] again[2]",
        jvm.run("Rows#odd [2] [3]", "Rows#again [2]"));
    assertEquals(
        asList("TestNG's parallel=methods", "@DataProvider(parallel = true)"), jvm.parallelModes);
  }

  public static class Rows {
    @DataProvider(parallel = true)
    public Object[][] numbers() {
      return new Object[][] {{1}, {2}, {3}};
    }

    @Test(dataProvider = "numbers")
    public void odd(int number) {
      assertEquals(1, number % 2);
    }

    @Test(invocationCount = 3)
    public void again() {}
  }

  public static class Ranked {
    @Test(priority = 2)
    public void a() {}

    @Test(priority = 1)
    public void b() {}

    @Test(priority = 1)
    public void c() {}
  }

  public static class Dependent {
    @Test(dependsOnGroups = "first")
    public void a() {}

    @Test
    public void m() {
      throw new IllegalStateException();
    }

    @Test(dependsOnMethods = "m")
    public void n() {}

    @Test(groups = "first")
    public void z() {}
  }

  public static class SuiteSetUp {
    @BeforeSuite
    public void setUp() {
      suiteIsUp = true;
    }
  }

  public static class Maker {
    @Factory
    public Object[] make() {
      return new Object[] {new Made(1), new Made(2)};
    }
  }

  public static class Made {
    private final int own;

    Made(int own) {
      this.own = own;
    }

    @DataProvider
    public Object[][] numbers() {
      return new Object[][] {{1}, {2}};
    }

    @Test(dataProvider = "numbers")
    public void m(int number) {
      assertTrue(suiteIsUp);
      assertEquals(own, number);
    }
  }

  public static class BrokenSetUp {
    @BeforeClass
    public void setUp() {
      throw new IllegalStateException();
    }

    @Test
    public void a() {}
  }

  public static class BrokenTearDown {
    @AfterMethod
    public void tearDown() {
      throw new IllegalArgumentException();
    }

    @Test
    public void a() {}
  }
}
