package dev.flaky.shim;

import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

/** Loads the library in its argument, hands it the request on standard input, and prints the events. */
final class Host {
  public static void main(String[] args) throws Exception {
    PrintStream out = new PrintStream(System.out, true, "UTF-8");
    System.load(args[0]);
    long job = Native.start(new String(System.in.readAllBytes(), StandardCharsets.UTF_8));
    String type = "info";
    while (type.equals("info") || type.equals("warning")) {
      String event = Native.next(job, 1000);
      if (event != null) {
        type = event.substring(0, event.indexOf(':'));
        out.println("[" + type + "] " + event.substring(type.length() + 1));
      }
    }
    Native.close(job);
    System.exit(type.equals("succeeded") ? 0 : 1);
  }
}
