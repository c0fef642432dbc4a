package dev.flaky.shim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Collections.singletonList;
import static java.util.Collections.singletonMap;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real library, each time in a new class loader, as a daemon would load it. */
class EngineTest {
  private static final List<String> SKIPPED = singletonList("Skipped, as flaky.skip is set.");

  private final String systemTemp = System.getProperty("java.io.tmpdir");

  @TempDir Path dir;

  private Path temp;

  @BeforeEach
  void useOwnTempFolder() throws Exception {
    temp = Files.createDirectory(dir.resolve("tmp dir"));
    System.setProperty("java.io.tmpdir", temp.toString());
  }

  @AfterEach
  void restoreTempFolder() {
    System.setProperty("java.io.tmpdir", systemTemp);
  }

  @Test
  void loadsIntoSeveralClassLoadersAndLeavesNoFile() throws Exception {
    assertEquals(SKIPPED, run("skip", "true"));
    assertEquals(SKIPPED, run("skip", "true"));
    assertArrayEquals(new String[0], temp.toFile().list());
  }

  @Test
  void textSurvivesTheTripBothWays() {
    assertTrue(errorOf("seed", "é\"😀").startsWith("flaky.seed cannot be 'é\"😀'."));
  }

  @Test
  void fallsBackToTheBuildFolder() throws Exception {
    Files.delete(temp);
    Files.createFile(temp);
    assertEquals(SKIPPED, run("skip", "true"));
    assertTrue(Files.isDirectory(dir.resolve("target")));
  }

  @Test
  void sweepsUpOldCopiesOnly() throws Exception {
    String name = System.mapLibraryName("flaky_native");
    Path old = Files.createFile(temp.resolve("flaky-engine-1-" + name));
    Path recent = Files.createFile(temp.resolve("flaky-engine-2-" + name));
    Files.setLastModifiedTime(old, FileTime.fromMillis(0));
    run("skip", "true");
    assertFalse(Files.exists(old));
    assertTrue(Files.exists(recent));
  }

  @Test
  void aLibraryThatWillNotLoadGetsTheNextStep() throws Exception {
    Files.write(dir.resolve("broken"), "not a library".getBytes(UTF_8));
    String error = errorOf("library", "broken");
    assertTrue(error.startsWith("Could not load flaky's engine"), error);
    assertTrue(error.endsWith("flaky.library to a library built for this machine."), error);
    assertArrayEquals(new String[0], temp.toFile().list());
  }

  @Test
  void aMissingLibraryIsNamed() {
    assertTrue(errorOf("library", "gone").startsWith("flaky.library names " + dir.resolve("gone")));
  }

  @Test
  void anInterruptEndsTheGoalAndStaysSet() throws Exception {
    try (Library library = loadHere();
        Job job = new Job(library, Json.write(request("skip", "true")))) {
      Thread.currentThread().interrupt();
      GoalException error = assertThrows(GoalException.class, () -> job.follow(new Silent()));
      assertTrue(Thread.interrupted());
      assertTrue(error.getMessage().startsWith("Interrupted."));
    }
  }

  @Test
  void aStaleHandleIsAnExceptionAndNoCrash() throws Exception {
    loadHere().close();
    long job = Native.start("");
    Native.close(job);
    RuntimeException error = assertThrows(RuntimeException.class, () -> Native.next(job, 0));
    assertTrue(error.getMessage().contains("no job has the handle " + job));
  }

  private Library loadHere() throws GoalException {
    return Library.open(Library.packed(Platform.current()), singletonList(temp));
  }

  private Map<String, Object> request(String option, String value) {
    Map<String, Object> module = new HashMap<>();
    module.put("root_dir", dir);
    module.put("build_dir", dir.resolve("target"));
    Map<String, Object> request = new HashMap<>();
    request.put("goal", "detect");
    request.put("options", singletonMap(option, value));
    request.put("module", module);
    return request;
  }

  private String errorOf(String option, String value) {
    Throwable error =
        assertThrows(InvocationTargetException.class, () -> run(option, value)).getCause();
    assertEquals(GoalException.class.getName(), error.getClass().getName());
    return error.getMessage();
  }

  private List<Object> run(String option, String value) throws Exception {
    URL[] classes = {Engine.class.getProtectionDomain().getCodeSource().getLocation()};
    List<Object> lines = new ArrayList<>();
    try (URLClassLoader loader = new URLClassLoader(classes, null)) {
      Class<?> type = loader.loadClass(Engine.Listener.class.getName());
      Object listener =
          Proxy.newProxyInstance(
              loader, new Class<?>[] {type}, (proxy, method, text) -> lines.add(text[0]));
      loader
          .loadClass(Engine.class.getName())
          .getMethod("run", Map.class, type)
          .invoke(null, request(option, value), listener);
    }
    return lines;
  }

  private static final class Silent implements Engine.Listener {
    @Override
    public void info(String text) {}

    @Override
    public void warning(String text) {}
  }
}
