package dev.flaky.runner;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TimeZone;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The state that has a setter, and some files, as they were at one moment. Each goes by its name in
 * reports.
 */
final class Settings {
  private static final String PROPERTY = "property:";
  private static final String FILE = "file:";
  private static final int MOST_BYTES = 1 << 20;

  /** Stands for a folder or a large file, which is left alone. */
  private static final String PRESENT = "present";

  private final List<String> files = new ArrayList<>();
  private final Map<String, Object> values;

  /** Of all files, only those among {@code names} are kept. */
  Settings(List<String> names) {
    names.stream().filter(name -> name.startsWith(FILE)).forEach(files::add);
    values = now();
  }

  Set<String> changed() {
    Map<String, Object> now = now();
    Set<String> changed = new TreeSet<>(values.keySet());
    changed.addAll(now.keySet());
    changed.removeIf(name -> Objects.equals(values.get(name), now.get(name)));
    return changed;
  }

  void putBack(Predicate<String> isWanted) {
    changed().stream().filter(isWanted).forEach(name -> set(name, values.get(name)));
  }

  /** Null for what is not set, or is not known by that name. */
  static Object get(String name) {
    switch (name) {
      case "default:locale":
        return Arrays.asList(
            Locale.getDefault(),
            Locale.getDefault(Locale.Category.FORMAT),
            Locale.getDefault(Locale.Category.DISPLAY));
      case "default:timezone":
        return TimeZone.getDefault();
      case "stream:in":
        return System.in;
      case "stream:out":
        return System.out;
      case "stream:err":
        return System.err;
      case "thread:interrupted":
        return Thread.currentThread().isInterrupted();
      case "thread:contextClassLoader":
        return Thread.currentThread().getContextClassLoader();
      default:
        if (name.startsWith(FILE)) {
          return content(file(name));
        }
        return name.startsWith(PROPERTY)
            ? System.getProperties().get(name.substring(PROPERTY.length()))
            : null;
    }
  }

  private Map<String, Object> now() {
    Map<String, Object> now = new HashMap<>();
    // To ask for the zone sets a property.
    Stream.of(
            "default:locale",
            "default:timezone",
            "stream:in",
            "stream:out",
            "stream:err",
            "thread:interrupted",
            "thread:contextClassLoader")
        .forEach(name -> now.put(name, get(name)));
    System.getProperties()
        .stringPropertyNames()
        .forEach(key -> now.put(PROPERTY + key, get(PROPERTY + key)));
    files.forEach(name -> now.put(name, get(name)));
    return now;
  }

  private static void set(String name, Object value) {
    switch (name) {
      case "default:locale":
        List<?> locales = (List<?>) value;
        Locale.setDefault((Locale) locales.get(0));
        Locale.setDefault(Locale.Category.FORMAT, (Locale) locales.get(1));
        Locale.setDefault(Locale.Category.DISPLAY, (Locale) locales.get(2));
        break;
      case "default:timezone":
        TimeZone.setDefault((TimeZone) value);
        break;
      case "stream:in":
        System.setIn((InputStream) value);
        break;
      case "stream:out":
        System.setOut((PrintStream) value);
        break;
      case "stream:err":
        System.setErr((PrintStream) value);
        break;
      case "thread:interrupted":
        if (!Thread.interrupted()) {
          Thread.currentThread().interrupt();
        }
        break;
      case "thread:contextClassLoader":
        Thread.currentThread().setContextClassLoader((ClassLoader) value);
        break;
      default:
        if (name.startsWith(FILE)) {
          write(file(name), value);
        } else if (value == null) {
          System.getProperties().remove(name.substring(PROPERTY.length()));
        } else {
          System.getProperties().put(name.substring(PROPERTY.length()), value);
        }
    }
  }

  private static Path file(String name) {
    return Paths.get(
        name.substring(FILE.length())
            .replace("${java.io.tmpdir}", System.getProperty("java.io.tmpdir")));
  }

  private static Object content(Path file) {
    try {
      boolean isSmall = Files.isRegularFile(file) && Files.size(file) <= MOST_BYTES;
      return isSmall
          ? ByteBuffer.wrap(Files.readAllBytes(file))
          : Files.exists(file) ? PRESENT : null;
    } catch (IOException unreadable) {
      return PRESENT;
    }
  }

  /** The agent keeps what this replaces, as it does for a test. */
  private static void write(Path file, Object content) {
    try {
      if (content instanceof ByteBuffer) {
        Files.write(file, ((ByteBuffer) content).array());
      } else if (content == null) {
        try (Stream<Path> inside = Files.walk(file)) {
          for (Path path : inside.sorted(Comparator.reverseOrder()).collect(Collectors.toList())) {
            Files.delete(path);
          }
        }
      }
    } catch (IOException refused) {
      // The run then shows that it was not put back.
      return;
    }
  }
}
