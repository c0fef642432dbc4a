package dev.flaky.perturb;

import java.util.Collections;
import java.util.List;

/** What one run of a test is told when it asks for something that it does not control. */
public final class Answer {
  /** Its class may be set up just for it, so that the set-up is told the same. */
  public final boolean allowsOwnFixture;

  private final List<String> fields;

  public Answer(boolean allowsOwnFixture, List<String> fields) {
    this.allowsOwnFixture = allowsOwnFixture;
    this.fields = fields;
  }

  static Answer usual() {
    return new Answer(false, Collections.singletonList("usual"));
  }

  boolean is(String sort) {
    return fields.get(0).equals(sort);
  }

  /** From 1. Empty if there is none. */
  String text(int place) {
    return place < fields.size() ? fields.get(place) : "";
  }

  long number(int place) {
    return Long.parseLong(fields.get(place));
  }
}
