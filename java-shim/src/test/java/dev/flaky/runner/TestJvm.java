package dev.flaky.runner;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.BufferedInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Plays the engine's part: starts real runners on this module's test classpath. */
final class TestJvm {
  /** The discovered tree, such as {@code free(declared(a b))}. */
  final String tree;

  /** The settings by which discovery says that the build runs tests at once. */
  final List<String> parallelModes = new ArrayList<>();

  private final List<String[]> setup = new ArrayList<>();
  private final Map<String, String> locators = new LinkedHashMap<>();

  /** Each line of the set-up has its fields between spaces. */
  TestJvm(List<String> setupLines, Class<?>... candidates) throws Exception {
    setupLines.forEach(line -> setup.add(line.split(" ", 3)));
    try (Connection runner = new Connection()) {
      for (Class<?> candidate : candidates) {
        runner.send("candidate", candidate.getName());
      }
      runner.send("discover");
      tree = readTree(runner.untilDone());
    }
  }

  /**
   * Runs units named as {@code Class#method}, without the outer classes, each with any chosen
   * invocations after spaces. Gives one word for each outcome, with {@code |} where a class is
   * entered.
   */
  String run(String... units) throws Exception {
    List<String> words = new ArrayList<>();
    for (List<String> message : messages(units)) {
      if (message.get(0).equals("enter")) {
        words.add("|");
      } else if (message.get(0).equals("finish")) {
        String unit = units[Integer.parseInt(message.get(1))].split(" ", -1)[0];
        String outcome = message.get(message.size() > 4 ? 4 : 3);
        String name = unit.substring(unit.indexOf('#') + 1) + message.get(2);
        words.add(outcome.equals("passed") ? name : name + ":" + simple(outcome));
      } else if (!message.get(0).equals("start")) {
        words.add(message.get(0));
      }
    }
    return String.join(" ", words);
  }

  List<List<String>> messages(String... units) throws Exception {
    try (Connection runner = start(units)) {
      List<List<String>> messages = runner.untilDone();
      assertEquals(0, runner.process.waitFor());
      return messages;
    }
  }

  Connection start(String... units) throws IOException {
    Connection runner = new Connection();
    for (String unit : units) {
      String[] message = ("unit " + unit).split(" ", -1);
      message[1] = locators.get(message[1]);
      runner.send(message);
    }
    runner.send("run");
    return runner;
  }

  private String readTree(List<List<String>> messages) {
    StringBuilder text = new StringBuilder();
    List<String> open = new ArrayList<>();
    int groups = 0;
    for (List<String> message : messages) {
      if (message.get(0).equals("parallel")) {
        parallelModes.add(message.get(1));
        continue;
      }
      if (message.get(0).equals("overlaps")) {
        continue;
      }
      if (message.get(0).equals("needs")) {
        text.append(" ").append(message.get(1)).append(">").append(message.get(2));
        continue;
      }
      while (!open.isEmpty() && !open.get(open.size() - 1).equals(message.get(1))) {
        open.remove(open.size() - 1);
        text.append(")");
      }
      if (message.get(0).equals("group")) {
        open.add(Integer.toString(groups++));
        text.append(" ").append(message.get(2)).append("(");
      } else {
        String id = message.get(3);
        int hash = id.indexOf('#');
        locators.put(simple(id.substring(0, hash)) + id.substring(hash), message.get(6));
        text.append(" ").append(id.substring(hash + 1));
      }
    }
    open.forEach(group -> text.append(")"));
    return text.toString().replace("( ", "(").trim();
  }

  private static String simple(String name) {
    return name.substring(Math.max(name.lastIndexOf('.'), name.lastIndexOf('$')) + 1);
  }

  final class Connection implements AutoCloseable {
    final Process process;
    final Socket socket;
    private final InputStream in;

    Connection() throws IOException {
      String java = Paths.get(System.getProperty("java.home"), "bin", "java").toString();
      ProcessBuilder command =
          new ProcessBuilder(
              java, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx48m", Main.class.getName());
      command.environment().put("CLASSPATH", System.getProperty("java.class.path"));
      command.redirectErrorStream(true).redirectOutput(new File("target", "runner.log"));
      process = command.start();
      try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        try (OutputStream stdin = process.getOutputStream()) {
          for (String[] message : setup) {
            stdin.write(Lines.encode(message));
          }
          stdin.write(Lines.encode("connect", Integer.toString(server.getLocalPort()), "token"));
        }
        server.setSoTimeout(120_000);
        socket = server.accept();
      }
      in = new BufferedInputStream(socket.getInputStream());
      assertEquals("[hello, token]", String.valueOf(receive()));
    }

    void send(String... message) throws IOException {
      socket.getOutputStream().write(Lines.encode(message));
    }

    List<String> receive() throws IOException {
      return Lines.read(in);
    }

    List<List<String>> untilDone() throws IOException {
      List<List<String>> messages = new ArrayList<>();
      for (List<String> message = receive(); message != null; message = receive()) {
        if (message.get(0).equals("done")) {
          return messages;
        }
        messages.add(message);
      }
      throw new IOException("the runner ended early, after " + messages);
    }

    @Override
    public void close() throws IOException {
      socket.close();
    }
  }
}
