/** The build's side of the engine: loads the native library, hands it requests, relays events. */
package dev.flaky.shim;
