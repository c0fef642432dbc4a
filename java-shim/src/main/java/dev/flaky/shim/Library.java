package dev.flaky.shim;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.MalformedURLException;
import java.net.URL;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A private copy of the native library, which lasts for one goal.
 *
 * <p>The JVM loads a path into one class loader only, so each loader needs its own copy. Test JVMs
 * load the copy as their agent, and a daemon outlives both temporary files and build folders, so
 * each goal makes a new one.
 */
final class Library implements AutoCloseable {
  private static final String FILE_NAME = System.mapLibraryName("flaky_native");
  private static final String COPY_PREFIX = "flaky-engine-";
  private static final Duration ABANDONED_AFTER = Duration.ofDays(3);

  /** Where the library that this class loader holds came from. */
  private static String loadedFrom;

  /** Folders that refused a copy, such as those mounted noexec. */
  private static final Set<Path> unusable = new HashSet<>();

  private final Path file;

  private Library(Path file) {
    this.file = file;
  }

  /** Finds the library for a platform in this jar. */
  static URL packed(String platform) throws GoalException {
    URL library = Library.class.getResource("natives/" + platform + "/" + FILE_NAME);
    if (library == null) {
      throw GoalException.error(
          "This build of flaky has no engine for "
              + platform
              + ". Run scripts/install in a clone of flaky on this machine, or set flaky.library"
              + " to a library built for it.");
    }
    return library;
  }

  /** Finds the library that the user named. */
  static URL at(Path file) throws GoalException {
    if (!Files.isRegularFile(file)) {
      throw GoalException.error(
          "flaky.library names " + file + ", which is not a file. Correct or remove the option.");
    }
    try {
      return file.toUri().toURL();
    } catch (MalformedURLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Copies the library into the first folder that it works from, and loads it if need be. */
  static synchronized Library open(URL source, List<Path> folders) throws GoalException {
    if (loadedFrom != null && !loadedFrom.equals(source.toString())) {
      throw GoalException.error(
          "This process has already loaded flaky's engine from "
              + loadedFrom
              + ". Give flaky.library one value for the whole build, and stop the build's daemon"
              + " after changing it.");
    }
    List<Path> refused = new ArrayList<>();
    String reason = "no folder accepts it";
    for (Path folder : folders) {
      if (unusable.contains(folder)) {
        continue;
      }
      try {
        Library library = copyAndLoad(source, folder);
        // Only now is it clear that the folders were at fault, and not the library.
        unusable.addAll(refused);
        return library;
      } catch (IOException | UnsatisfiedLinkError e) {
        refused.add(folder);
        reason = e.toString();
      } catch (RuntimeException e) {
        throw GoalException.error(
            "The JVM refused to load flaky's engine ("
                + e
                + "). Add --enable-native-access=ALL-UNNAMED to MAVEN_OPTS or org.gradle.jvmargs.");
      }
    }
    throw GoalException.error(
        "Could not load flaky's engine from any of "
            + folders
            + " ("
            + reason
            + "). Set java.io.tmpdir to a folder that is writable and not noexec, or"
            + " flaky.library to a library built for this machine.");
  }

  private static Library copyAndLoad(URL source, Path folder) throws IOException {
    Files.createDirectories(folder);
    removeAbandonedCopies(folder);
    Library library = new Library(Files.createTempFile(folder, COPY_PREFIX, "-" + FILE_NAME));
    try {
      library.fill(source);
      if (loadedFrom == null) {
        System.load(library.file.toString());
        loadedFrom = source.toString();
      }
      return library;
    } catch (IOException | UnsatisfiedLinkError | RuntimeException e) {
      library.close();
      throw e;
    }
  }

  /** Writes into the existing file, because replacing it would drop its owner-only permissions. */
  private void fill(URL source) throws IOException {
    try (InputStream in = source.openStream();
        OutputStream out = Files.newOutputStream(file)) {
      byte[] buffer = new byte[1 << 16];
      for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
        out.write(buffer, 0, count);
      }
    }
  }

  /** A killed build leaves its copy behind, and Windows cannot delete one while it is loaded. */
  private static void removeAbandonedCopies(Path folder) throws IOException {
    long limit = Instant.now().minus(ABANDONED_AFTER).toEpochMilli();
    try (DirectoryStream<Path> copies =
        Files.newDirectoryStream(folder, COPY_PREFIX + "*-" + FILE_NAME)) {
      for (Path copy : copies) {
        if (copy.toFile().lastModified() < limit) {
          new Library(copy).close();
        }
      }
    }
  }

  Path file() {
    return file;
  }

  /** A copy that cannot be deleted now is swept up by a later goal. */
  @Override
  public void close() {
    file.toFile().delete();
  }
}
