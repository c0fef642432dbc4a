package dev.flaky.runner;

import dev.flaky.database.Databases;
import dev.flaky.perturb.Answer;
import dev.flaky.perturb.Hold;
import dev.flaky.perturb.Sharing;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The entry point of a test JVM: discovers or runs tests, once, as the engine tells it to. */
public final class Main {
  private Main() {}

  public static void main(String[] args) throws IOException {
    Setup setup = Setup.read(System.in);
    if (setup == null) {
      return;
    }
    Channel channel = Channel.connect(setup.port, setup.token);
    EngineListener listener = new EngineListener(channel);
    int status = 0;
    try {
      setup.startAgent(channel);
      try {
        serve(setup, channel, listener);
      } finally {
        Databases.end(false);
      }
      listener.expectExit();
      channel.send("done");
    } catch (Throwable thrown) {
      status = 1;
      listener.expectExit();
      channel.send("error", Failure.summary(thrown) + "\n" + Failure.trace(thrown));
    }
    channel.stopReceiving();
    Exit.normally(status);
  }

  private static void serve(Setup setup, Channel channel, EngineListener listener)
      throws Exception {
    List<String> candidates = new ArrayList<>();
    List<Unit> order = new ArrayList<>();
    Reporter reporter = new Reporter(channel, setup.probed);
    Frameworks frameworks = new Frameworks(setup, reporter);
    for (List<String> message; (message = channel.receive()) != null; ) {
      switch (message.get(0)) {
        case "candidate":
          candidates.add(message.get(1));
          break;
        case "unit":
          order.add(new Unit(order.size(), message.get(1), message.subList(2, message.size())));
          break;
        case "hold":
          order.get(order.size() - 1).holds.add(new Hold(message.subList(1, message.size())));
          break;
        case "answer":
          order.get(order.size() - 1).answer =
              new Answer(Boolean.parseBoolean(message.get(1)), message.subList(2, message.size()));
          break;
        case "overlap":
          order.get(order.size() - 1).overlap = message.subList(1, message.size());
          break;
        case "question":
          order.get(order.size() - 1).question = message.subList(1, message.size());
          break;
        case "dump":
          listener.dumpThreads();
          break;
        case "discover":
          listener.start();
          new TreeWriter(channel).write(frameworks.discover(candidates));
          frameworks.close();
          return;
        case "run":
          listener.start();
          new Schedule(frameworks, reporter).run(order, message.contains("at-once"));
          reporter.send(Sharing.end());
          frameworks.close();
          return;
        default:
          throw new IOException("unknown command " + message.get(0));
      }
    }
    Exit.abruptly();
  }
}
