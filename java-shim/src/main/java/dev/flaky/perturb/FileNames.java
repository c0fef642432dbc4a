package dev.flaky.perturb;

import java.io.File;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.Paths;

/** Gives a file the same name in every JVM, though each has its own temporary folder. */
final class FileNames {
  private final Path temp = absolute(System.getProperty("java.io.tmpdir"));
  private final Path working = absolute("");
  private final Path jdk = absolute(System.getProperty("java.home"));

  /** Empty for what no test writes, such as a class. */
  String subject(String name) {
    if (name.endsWith(".class") || name.endsWith(".jar")) {
      return "";
    }
    try {
      Path path = absolute(name);
      if (path.startsWith(jdk) || path.equals(temp) || path.equals(working)) {
        return "";
      }
      if (path.startsWith(temp)) {
        return "file:${java.io.tmpdir}/" + slashed(temp.relativize(path));
      }
      return "file:" + slashed(path.startsWith(working) ? working.relativize(path) : path);
    } catch (InvalidPathException noFile) {
      return "";
    }
  }

  static File real(File file) {
    try {
      return file.getCanonicalFile();
    } catch (IOException unresolved) {
      return file;
    }
  }

  private static Path absolute(String name) {
    return Paths.get(name).toAbsolutePath().normalize();
  }

  private static String slashed(Path path) {
    return path.toString().replace(File.separatorChar, '/');
  }
}
