package singleton;

import java.util.HashMap;
import java.util.Map;

public final class Registry {
  private static final Registry INSTANCE = new Registry();

  private final Map<String, Integer> ports = new HashMap<>();

  public static Registry instance() {
    return INSTANCE;
  }

  public void register(String service, int port) {
    ports.put(service, port);
  }

  public int size() {
    return ports.size();
  }
}
