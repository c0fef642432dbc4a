package dev.flaky.perturb;

import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.SocketAddress;
import java.net.UnknownHostException;
import java.nio.channels.NetworkChannel;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** Makes a port seem taken, or all other machines seem out of reach. Nothing leaves the JVM. */
public final class Sockets {
  /** From here up, every system hands out ports by itself. */
  private static final int FIRST_EPHEMERAL_PORT = 32768;

  /** A test that does not need that server, or starts another, has done so by then. */
  private static final long MILLIS_TO_DO_WITHOUT = 1000;

  private static volatile boolean hasAskedForAPort;

  /** The JVM has connected to one that is not its own. */
  private static volatile boolean hasAServer;

  private final Inputs inputs;
  private final boolean isOffline;
  private final boolean mustStayInside;
  private volatile boolean hasUsedAServer;

  /** The number of the bind whose port is taken, or 0. */
  private final long unluckyBind;

  private final Set<Integer> bound = new HashSet<>();
  private final AtomicInteger attempts = new AtomicInteger();
  private int binds;
  private int taken;

  Sockets(Inputs inputs, Answer answer) {
    this.inputs = inputs;
    isOffline = answer.is("offline");
    mustStayInside = answer.is("date") || answer.is("still") || answer.is("draws");
    unluckyBind = answer.is("taken") ? answer.number(1) : 0;
  }

  public static void binds(SocketAddress address) throws IOException {
    Inputs inputs = Inputs.active();
    int port = address instanceof InetSocketAddress ? ((InetSocketAddress) address).getPort() : 0;
    if (inputs != null && port == 0) {
      hasAskedForAPort = true;
      inputs.sockets.attempts.incrementAndGet();
    } else if (inputs != null && inputs.sockets.isTaken(port)) {
      BindException refusal = new BindException("Address already in use");
      inputs.sockets.endTheTestIfItWaitsFor(Thread.currentThread(), refusal);
      throw refusal;
    }
  }

  /** A server's thread that dies of it leaves the test waiting, often for ever. */
  private void endTheTestIfItWaitsFor(Thread server, Throwable refusal) {
    int attemptsByNow = attempts.get();
    Thread watcher =
        new Thread("flaky-port") {
          @Override
          public void run() {
            try {
              server.join();
              Thread.sleep(MILLIS_TO_DO_WITHOUT);
            } catch (InterruptedException stopped) {
              return;
            }
            if (inputs.sockets == Sockets.this && attempts.get() == attemptsByNow) {
              inputs.whenStuck.accept(new AssertionError("waits for a server that died", refusal));
            }
          }
        };
    watcher.setDaemon(true);
    watcher.start();
  }

  private synchronized boolean isTaken(int port) {
    boolean wasFree = !bound.add(port) || (hasAskedForAPort && port >= FIRST_EPHEMERAL_PORT);
    attempts.incrementAndGet();
    taken = ++binds == unluckyBind ? port : taken;
    if (binds <= Inputs.MOST_STACKS && (unluckyBind == 0 || binds == unluckyBind)) {
      inputs.note(
          wasFree ? "released-port" : "fixed-port", Integer.toString(port), new Throwable());
    }
    return port == taken;
  }

  public static void looksUp(String host) throws IOException {
    Sockets self = watching();
    if (self != null && host != null && isAName(host) && self.inputs.callers.enter()) {
      try {
        if (!firstLabel(host).equalsIgnoreCase(firstLabel(ownName())) && self.leaves(host)) {
          throw new UnknownHostException(host);
        }
      } finally {
        self.inputs.callers.leave();
      }
    }
  }

  /** Called with a server socket or channel that has got its port. */
  public static void listens(Object server) throws IOException {
    if (Inputs.active() != null) {
      SocketAddress address =
          server instanceof ServerSocket
              ? ((ServerSocket) server).getLocalSocketAddress()
              : ((NetworkChannel) server).getLocalAddress();
      if (address instanceof InetSocketAddress) {
        Inputs.active().ownPorts.add(((InetSocketAddress) address).getPort());
      }
    }
  }

  public static void connects(SocketAddress address) throws IOException {
    Inputs inputs = Inputs.active();
    if (inputs == null
        || (address instanceof InetSocketAddress && ((InetSocketAddress) address).isUnresolved())) {
      return;
    }
    InetSocketAddress target =
        address instanceof InetSocketAddress ? (InetSocketAddress) address : null;
    boolean isHere = target == null || isHere(target.getAddress());
    if (!isHere && inputs.sockets.leaves(target.getHostString())) {
      throw new ConnectException("Network is unreachable");
    }
    if (target == null || !isHere || !inputs.ownPorts.contains(target.getPort())) {
      inputs.sockets.usesAServer();
      hasAServer = true;
    }
  }

  /** A pool's connection serves many tests, of which only the first connects. */
  public static void writes() throws IOException {
    Inputs inputs = Inputs.active();
    if (hasAServer && !inputs.sockets.hasUsedAServer && inputs.callers.enter()) {
      try {
        if (!inputs.callers.isTheRunner()) {
          inputs.sockets.usesAServer();
        }
      } finally {
        inputs.callers.leave();
      }
    }
  }

  /** It would keep what a test does at a false time, or thousands of times. */
  private void usesAServer() throws IOException {
    if (mustStayInside) {
      throw new ConnectException("flaky keeps a test with another clock or seed from servers");
    }
    hasUsedAServer = true;
    inputs.trace.add("server", "", "", null);
  }

  private static Sockets watching() {
    Inputs inputs = Inputs.active();
    return inputs != null && (inputs.trace.on || inputs.sockets.isOffline) ? inputs.sockets : null;
  }

  /** Returns whether that is to fail. */
  private boolean leaves(String host) {
    inputs.note("host", host.replaceAll("\\s", " "), new Throwable());
    return isOffline;
  }

  private static boolean isAName(String host) {
    return !host.toLowerCase(Locale.ROOT).matches("[\\d.]*|.*:.*|(.*[.-])?localhost(\\..*)?");
  }

  private static String firstLabel(String host) {
    return host.split("\\.", 2)[0];
  }

  private static String ownName() {
    try {
      return InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException unnamed) {
      return "";
    }
  }

  private static boolean isHere(InetAddress address) throws IOException {
    return address.isLoopbackAddress()
        || address.isAnyLocalAddress()
        || NetworkInterface.getByInetAddress(address) != null;
  }
}
