package dev.flaky.gradle;

import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.Property;

/**
 * The {@code flaky} block of a build script. A project inherits what it does not set from its
 * parent, and the command line overrides both.
 */
public interface FlakyExtension {
  /**
   * Kinds of flakiness to look for: any of order, idempotence, unordered, environment and timing,
   * or all. Default: order.
   */
  Property<String> getKinds();

  /** Seed of every random choice. Default: new each run; fixed for flakyCheck and shards. */
  Property<Long> getSeed();

  /** Time limit, such as 90s or 10m. What was learnt by then is reported. */
  Property<String> getBudget();

  /** Also cover every ordered pair of classes, and of methods within a class. */
  Property<Boolean> getThorough();

  /** Test JVMs at once. Default: by cores and memory. */
  Property<Integer> getForks();

  /** Only findings that involve these tests: an exact id, or patterns such as CartTest#total*. */
  Property<String> getTests();

  /** Tests that are never run, in the same syntax as tests. */
  Property<String> getExclude();

  /** Only what the changes since this git revision can affect. HEAD means uncommitted work. */
  Property<String> getSince();

  /** This machine's part of the work, as k/n with k from 1. */
  Property<String> getShard();

  /**
   * Folder of test reports to explain or record, or of shards' output to merge. Default: the
   * build's own.
   */
  DirectoryProperty getReports();

  /** Console log of the failed build, for flakyExplain. */
  RegularFileProperty getLog();

  /** Make flakyRepair apply its verified patches to the sources. */
  Property<Boolean> getApply();

  /** Do nothing. */
  Property<Boolean> getSkip();

  /** Time after which one test counts as hung, such as 2m. Default: from the normal run. */
  Property<String> getTimeout();

  /** The list of known flaky tests, for flakyCheck. */
  RegularFileProperty getKnown();

  /** Make flakyCheck write its findings to the list of known flaky tests. */
  Property<Boolean> getAccept();

  /** The store that flakyHistory keeps. */
  RegularFileProperty getHistory();

  /** A native library to load in place of the one in the plugin. */
  RegularFileProperty getLibrary();

  /** Name of the Test task whose tests and settings are used. Default: test. */
  Property<String> getTestTask();
}
