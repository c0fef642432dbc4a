/** Hooks the project's own classes as they load, for calls that a patched JDK cannot see. */
package dev.flaky.perturb.agent;
