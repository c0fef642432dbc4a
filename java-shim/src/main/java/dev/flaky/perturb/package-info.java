/**
 * Hooks that a patched JDK calls, and what they do. These classes are copied into {@code java.base}
 * or onto the boot classpath, so they use nothing but the JDK. They carry out a plan that the
 * engine wrote, and report what the tests touched.
 */
package dev.flaky.perturb;
