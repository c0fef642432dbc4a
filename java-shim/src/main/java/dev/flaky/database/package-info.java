/** Follows what tests do through JDBC, and puts rows back. */
package dev.flaky.database;
