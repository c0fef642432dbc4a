package stored;

import java.io.File;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;

public final class Orders {
  private static final List<String> ROWS = onDisk(new ArrayList<>());

  public static void place(String order) {
    ROWS.add(order);
  }

  public static int count() {
    return ROWS.size();
  }

  /** Stands in for a library's persistent list. */
  @SuppressWarnings("unchecked")
  private static List<String> onDisk(List<String> cache) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (method.getName().equals("clear")) {
            new File("orders.txt").delete();
          }
          return method.invoke(cache, arguments);
        };
    return (List<String>)
        Proxy.newProxyInstance(Orders.class.getClassLoader(), new Class<?>[] {List.class}, handler);
  }
}
