package registries;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

public final class Workers {
  public static final ExecutorService POOL = Executors.newCachedThreadPool();
}
