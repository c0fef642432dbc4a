package dev.flaky.shim;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The choice of a native library. */
class PlatformTest {
  @ParameterizedTest
  @CsvSource({
    "Linux, amd64, linux-x86_64",
    "Linux, aarch64, linux-aarch64",
    "Mac OS X, x86_64, macos-x86_64",
    "Mac OS X, arm64, macos-aarch64",
    "Windows Server 2022, amd64, windows-x86_64",
  })
  void namesThePlatform(String os, String arch, String expected) {
    assertEquals(expected, Platform.of(os, arch));
  }

  @Test
  void anUnsupportedPlatformIsNamedWithTheNextStep() {
    GoalException error =
        assertThrows(GoalException.class, () -> Library.packed(Platform.of("AIX", "ppc64")));
    assertTrue(error.getMessage().contains("no engine for aix-ppc64. Run scripts/install"));
    assertTrue(error.couldNotRun());
  }
}
