package servers;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;

final class Visit {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  static boolean skipped;

  private Visit() {}

  /** Connects to the port in the property `connect`, or binds the one in `bind`. */
  static void pay() throws Exception {
    if (skipped) {
      return;
    }
    Integer server = Integer.getInteger("connect");
    if (server != null) {
      greet(server);
      Thread.sleep(50);
      greet(server);
      return;
    }
    try (ServerSocket own = new ServerSocket()) {
      own.bind(new InetSocketAddress(LOOPBACK, Integer.getInteger("bind", 0)));
      new Socket(LOOPBACK, own.getLocalPort()).close();
      Thread.sleep(50);
    }
  }

  private static void greet(int port) throws IOException {
    try (Socket socket = new Socket(LOOPBACK, port)) {
      socket.getOutputStream().write((ManagementFactory.getRuntimeMXBean().getName() + "\n").getBytes());
      socket.getInputStream().read();
    }
  }
}
