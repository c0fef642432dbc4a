/** Writes copies of the running JDK's classes that call the hooks in {@code dev.flaky.perturb}. */
package dev.flaky.perturb.patch;
