package dev.flaky.runner;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.util.List;

/**
 * The connection to the engine. It is a plain socket, because an NIO channel closes itself when a
 * test leaves its thread interrupted.
 */
final class Channel {
  private final Socket socket;
  private final InputStream in;
  private final OutputStream out;

  private Channel(Socket socket) throws IOException {
    this.socket = socket;
    this.in = new BufferedInputStream(socket.getInputStream());
    this.out = socket.getOutputStream();
  }

  static Channel connect(int port, String token) throws IOException {
    // The project's properties may name a proxy, or prefer IPv6.
    Socket socket = new Socket(Proxy.NO_PROXY);
    socket.setTcpNoDelay(true);
    InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
    socket.connect(new InetSocketAddress(loopback, port));
    Channel channel = new Channel(socket);
    channel.send("hello", token);
    return channel;
  }

  /** The next message, or null once the channel is closed. */
  List<String> receive() {
    try {
      return Lines.read(in);
    } catch (IOException closed) {
      return null;
    }
  }

  /** Unbuffered, since the next test may halt the JVM. */
  synchronized void send(String... fields) {
    try {
      out.write(Lines.encode(fields));
    } catch (IOException closed) {
      Exit.abruptly();
    }
  }

  /**
   * Wakes the receiving thread: HotSpot delays its exit by 300 ms for a thread in a native call.
   */
  void stopReceiving() {
    try {
      socket.shutdownInput();
    } catch (IOException ignored) {
      // Closed already, which has the same effect.
    }
  }
}
