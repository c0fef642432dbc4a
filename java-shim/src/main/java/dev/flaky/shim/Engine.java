package dev.flaky.shim;

import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The one entry point for build plugins. */
public final class Engine {
  private Engine() {}

  /** Receives the console's lines, on the thread that called {@link Engine#run}. */
  public interface Listener {
    /** Shows a line of progress or results. */
    void info(String text);

    /** Shows a warning. */
    void warning(String text);
  }

  /**
   * Runs a goal to its end. If the thread is interrupted or the JVM shuts down, the goal first
   * writes what it has learnt.
   *
   * @param request shaped as {@code native/engine/src/request.rs} says, from maps, lists, strings,
   *     paths, numbers and booleans. Of {@code host}, the caller gives only {@code environment}.
   * @param listener gets the console's lines
   * @throws GoalException if the goal could not run, or its answer is no
   */
  public static void run(Map<String, Object> request, Listener listener) throws GoalException {
    try (Library library = Library.open(librarySource(request), scratchFolders(request));
        Job job = new Job(library, Json.write(withHost(request, library.file())))) {
      job.follow(listener);
    } catch (UnsatisfiedLinkError e) {
      throw GoalException.error(
          "The native library is not the engine of this version of flaky ("
              + e.getMessage()
              + "). Remove flaky.library, or build that library again.");
    }
  }

  private static URL librarySource(Map<String, Object> request) throws GoalException {
    String override = text(request, "options", "library");
    if (override.isEmpty()) {
      return Library.packed(Platform.current());
    }
    return Library.at(Paths.get(text(request, "module", "root_dir")).resolve(override));
  }

  private static List<Path> scratchFolders(Map<String, Object> request) {
    List<Path> folders = new ArrayList<>();
    folders.add(Paths.get(System.getProperty("java.io.tmpdir")).toAbsolutePath());
    String buildDir = text(request, "module", "build_dir");
    if (!buildDir.isEmpty()) {
      folders.add(Paths.get(buildDir));
    }
    return folders;
  }

  private static Map<String, Object> withHost(Map<String, Object> request, Path library) {
    Map<Object, Object> host = section(request, "host");
    host.put("runner_jar", ownJar());
    host.put("library", library);
    host.put("temp_dir", library.getParent());
    Map<String, Object> complete = new LinkedHashMap<>(request);
    complete.put("host", host);
    return complete;
  }

  private static Path ownJar() {
    try {
      return Paths.get(Engine.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  private static String text(Map<String, Object> request, String section, String key) {
    Object value = section(request, section).get(key);
    return value == null ? "" : value.toString();
  }

  /** Returns a copy of one of the request's maps. */
  private static Map<Object, Object> section(Map<String, Object> request, String name) {
    Map<?, ?> section = (Map<?, ?>) request.get(name);
    return section == null ? new LinkedHashMap<>() : new LinkedHashMap<>(section);
  }
}
