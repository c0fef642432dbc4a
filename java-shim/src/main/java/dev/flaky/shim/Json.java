package dev.flaky.shim;

import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.StringJoiner;

/** Writes a request as JSON. The jar goes on users' test classpaths, so it can bring no library. */
final class Json {
  private Json() {}

  static String write(Object value) {
    if (value instanceof Boolean || value instanceof Number) {
      return value.toString();
    }
    // A Path is also an Iterable, so it must be tried first.
    if (value instanceof CharSequence || value instanceof File || value instanceof Path) {
      return quote(value.toString());
    }
    if (value instanceof Map) {
      return object((Map<?, ?>) value);
    }
    if (value instanceof Iterable) {
      return array((Iterable<?>) value);
    }
    if (value instanceof Object[]) {
      return array(Arrays.asList((Object[]) value));
    }
    throw new IllegalArgumentException(
        "A request cannot hold " + (value == null ? "null" : value.getClass().getName()));
  }

  /** Null values are left out, so that the engine takes its defaults. */
  private static String object(Map<?, ?> entries) {
    StringJoiner json = new StringJoiner(",", "{", "}");
    entries.forEach(
        (key, value) -> {
          if (value != null) {
            json.add(quote(key.toString()) + ":" + write(value));
          }
        });
    return json.toString();
  }

  private static String array(Iterable<?> items) {
    StringJoiner json = new StringJoiner(",", "[", "]");
    items.forEach(item -> json.add(write(item)));
    return json.toString();
  }

  private static String quote(String text) {
    StringBuilder json = new StringBuilder("\"");
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == '"' || c == '\\') {
        json.append('\\').append(c);
      } else if (c < ' ') {
        json.append(String.format("\\u%04x", (int) c));
      } else {
        json.append(c);
      }
    }
    return json.append('"').toString();
  }
}
