/** Translates a Gradle {@code Test} task into a request for the engine. It decides nothing. */
package dev.flaky.gradle;
