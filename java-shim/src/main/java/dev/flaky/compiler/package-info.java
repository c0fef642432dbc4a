/** Compiles the files that a patch changes, in a JVM of the build's own JDK. */
package dev.flaky.compiler;
