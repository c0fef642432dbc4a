package dev.flaky.runner;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/** The wire format: one message a line, with escaped fields between tabs. */
final class Lines {
  private static final String RAW = "\\\t\n\r";
  private static final String ESCAPED = "\\tnr";

  private Lines() {}

  /** The fields of the next message, or null at the end of the stream. */
  static List<String> read(InputStream in) throws IOException {
    List<String> fields = new ArrayList<>();
    ByteArrayOutputStream field = new ByteArrayOutputStream();
    for (int next; (next = in.read()) >= 0; ) {
      if (next == '\t' || next == '\n') {
        fields.add(new String(field.toByteArray(), UTF_8));
        field.reset();
        if (next == '\n') {
          return fields;
        }
      } else if (next == '\\') {
        int escape = ESCAPED.indexOf(in.read());
        if (escape < 0) {
          throw new IOException("unknown escape in a message");
        }
        field.write(RAW.charAt(escape));
      } else {
        field.write(next);
      }
    }
    return null;
  }

  static byte[] encode(String... fields) {
    StringBuilder line = new StringBuilder();
    for (String field : fields) {
      for (int i = 0; i < field.length(); i++) {
        int escape = RAW.indexOf(field.charAt(i));
        if (escape < 0) {
          line.append(field.charAt(i));
        } else {
          line.append('\\').append(ESCAPED.charAt(escape));
        }
      }
      line.append('\t');
    }
    line.setCharAt(line.length() - 1, '\n');
    return line.toString().getBytes(UTF_8);
  }
}
