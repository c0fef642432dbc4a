package dev.flaky.runner;

import dev.flaky.database.Databases;
import dev.flaky.perturb.agent.StateAgent;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What the engine says on standard input, before anything of the project is loaded. */
public final class Setup {
  final List<String> frameworks = new ArrayList<>();
  boolean probed;
  int port;
  String token = "";
  private final Map<String, List<String>> settings = new LinkedHashMap<>();

  private Setup() {}

  /** Applies the JVM's own settings as they arrive. Null if the engine had no use for this JVM. */
  static Setup read(InputStream in) throws IOException {
    Setup setup = new Setup();
    for (List<String> message; (message = Lines.read(in)) != null; ) {
      switch (message.get(0)) {
        case "property":
          System.setProperty(message.get(1), message.get(2));
          break;
        case "assertions":
          ClassLoader.getSystemClassLoader().setDefaultAssertionStatus(true);
          break;
        case "framework":
          setup.frameworks.add(message.get(1));
          break;
        case "setting":
          List<String> values = setup.all(message.get(1));
          values.add(message.get(2));
          setup.settings.put(message.get(1), values);
          break;
        case "probe":
          setup.probed = true;
          break;
        case "sentinel":
          // Such files go after the shutdown hooks, and the first to be named goes last.
          new File(message.get(1)).deleteOnExit();
          break;
        case "connect":
          setup.port = Integer.parseInt(message.get(1));
          setup.token = message.get(2);
          return setup;
        default:
          throw new IOException("unknown set-up message " + message.get(0));
      }
    }
    return null;
  }

  /** Before any driver or class of the project is loaded. */
  void startAgent(Channel channel) {
    boolean atWrites = !all("traceWrites").isEmpty();
    if (atWrites || !all("driver").isEmpty()) {
      StateAgent.start(all("driver"), atWrites);
    }
    if (!all("driver").isEmpty()) {
      Databases.start(all("journals").get(0), probed, channel::send);
      // For a test that ends the JVM.
      Runtime.getRuntime()
          .addShutdownHook(new Thread(() -> Databases.end(false), "flaky-databases"));
    }
  }

  /** Every value that a setting was given. */
  public List<String> all(String key) {
    List<String> values = settings.get(key);
    return values == null ? new ArrayList<>() : values;
  }

  /** The last value of each setting whose key starts with the prefix, by the rest of its key. */
  public Map<String, String> under(String prefix) {
    Map<String, String> found = new LinkedHashMap<>();
    for (Map.Entry<String, List<String>> setting : settings.entrySet()) {
      if (setting.getKey().startsWith(prefix)) {
        List<String> values = setting.getValue();
        found.put(setting.getKey().substring(prefix.length()), values.get(values.size() - 1));
      }
    }
    return found;
  }
}
