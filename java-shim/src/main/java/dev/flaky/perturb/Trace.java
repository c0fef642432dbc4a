package dev.flaky.perturb;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The sites that each test touched, the most recent last. A line holds the test's locator, what
 * happened, the site, a value, the stack at the site, and the stacks of the latest uses.
 */
final class Trace {
  private static final int USES_KEPT = 8;

  /** Past this many uses of one site in one test, taking more stacks would only slow it down. */
  private static final int USES_SEEN = 500;

  final boolean on;
  private final Plan plan;
  private final Map<String, Touch> touches = new LinkedHashMap<>(16, 0.75f, true);

  Trace(Plan plan) {
    on = !plan.get("trace").isEmpty();
    this.plan = plan;
  }

  synchronized void add(String what, String site, String value, Throwable origin) {
    if (!on) {
      return;
    }
    boolean stacks = plan.get("trace").equals("stacks") && plan.covers(site);
    String key = what + '\t' + site + '\t' + value;
    Touch touch = touches.get(key);
    if (touch == null) {
      touch = new Touch(stacks ? origin : null);
      touches.put(key, touch);
    }
    if (stacks && touch.seen++ < USES_SEEN) {
      if (touch.uses.size() == USES_KEPT) {
        touch.uses.removeFirst();
      }
      touch.uses.addLast(new Throwable());
    }
  }

  synchronized void write(String locator) {
    if (touches.isEmpty()) {
      return;
    }
    String test = locator.replaceAll("[\t\r\n]", " ");
    StringBuilder lines = new StringBuilder();
    for (Map.Entry<String, Touch> entry : touches.entrySet()) {
      Touch touch = entry.getValue();
      lines.append(test).append('\t').append(entry.getKey()).append('\t');
      lines.append(touch.origin == null ? "" : Callers.stack(touch.origin));
      for (Throwable use : touch.uses) {
        lines.append('\t').append(Callers.stack(use));
      }
      lines.append('\n');
    }
    // A stream, as a channel would be closed by an interrupt that a test left behind.
    try (OutputStream out = new FileOutputStream(plan.file + ".trace", true)) {
      out.write(lines.toString().getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    touches.clear();
  }

  private static final class Touch {
    final Throwable origin;
    final Deque<Throwable> uses = new ArrayDeque<>();
    int seen;

    Touch(Throwable origin) {
      this.origin = origin;
    }
  }
}
