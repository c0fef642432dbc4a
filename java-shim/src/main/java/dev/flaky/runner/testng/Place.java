package dev.flaky.runner.testng;

import dev.flaky.runner.Address;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;

/** Where a TestNG method is, as kept in the path of its address. */
final class Place {
  final int suite;

  /** The index of its {@code <test>} in the suite. */
  final int test;

  final String method;

  /**
   * What TestNG must be shown along with it: classes, for their factories, listeners or wider
   * set-up, and the methods that it depends on, as {@code Class#method}.
   */
  final List<String> support;

  Place(Address address) {
    String[] parts = address.path.split("/", -1);
    suite = Integer.parseInt(parts[0]);
    test = Integer.parseInt(parts[1]);
    method = parts[2];
    support = parts[3].isEmpty() ? Collections.emptyList() : Arrays.asList(parts[3].split(",", -1));
  }

  static String path(int suite, int test, String method, Collection<String> support) {
    return suite + "/" + test + "/" + method + "/" + String.join(",", support);
  }
}
