package dev.flaky.runner;

/** What a group lets the engine do with its children. */
public enum Arrangement {
  /** Any subset, in any order. */
  FREE,
  /** Any subset, but the framework keeps its own order. */
  FIXED,
  /** The tests declare their order, so each keeps all its predecessors. */
  DECLARED,
  /** All or nothing. */
  WHOLE
}
