package shop;

import dev.flaky.runner.Probe;
import java.io.*;
import java.net.*;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import shop.Shop.*;

/** Plays tests, and prints what the probe saw after each. */
public final class Scenes {
  interface Scene {
    void play() throws Exception;
  }

  static final PrintStream OUT = new PrintStream(new FileOutputStream(FileDescriptor.out));

  static void scene(String name, boolean classEnds, Scene scene) throws Exception {
    scene.play();
    OUT.write((name + "\t" + Probe.look(classEnds) + "\n").getBytes("UTF-8"));
  }

  static void scene(String name, Scene scene) throws Exception {
    scene(name, false, scene);
  }

  public static void main(String[] arguments) throws Exception {
    Probe.look(false);
    statics();
    containers();
    settings();
    files();
    secrets();
    threads();
    outside();
  }

  static void statics() throws Exception {
    scene("first use", () -> Rates.provider = "fixed");
    scene("restored", () -> Rates.provider = "live");
    scene("no initialiser", () -> Bare.count++);
    scene("only read", () -> Objects.hash(Client.LINKS.length, Rates.BUFFER.get(), Rates.NAMES));
    scene("singleton", () -> Registry.INSTANCE.entries.put("a", 1));
    scene("enum", () -> Mode.FAST.uses++);
    scene("thread-local", () -> Rates.USER.set("ann"));
    scene("library", true, () -> vendor.Pool.size = 9);
    scene("only linked", () -> Untouched.class.getDeclaredMethods());
    scene("broken", () -> new FutureTask<>(() -> Broken.value).run());
    scene("web", () -> Holder.value = Shop.web());
    scene("same web", true, () -> Holder.value = Shop.web());
  }

  static void containers() throws Exception {
    for (Collection<Object> items : Shop.collections()) {
      Holder.value = items;
      items.add(1);
      Probe.look(true);
      scene("churn", () -> churn(items::add, items::remove));
      scene("replace", () -> Objects.hash(items.remove(1), items.add(2)));
    }
    for (Map<Object, Object> map : Shop.maps()) {
      Holder.value = map;
      map.put(1, "a");
      Probe.look(true);
      scene("churn", () -> churn(key -> map.put(key, "x"), map::remove));
      scene("replace", () -> map.put(1, "b"));
    }
  }

  static void churn(
      java.util.function.Consumer<Object> add, java.util.function.Consumer<Object> remove) {
    for (int item = 10; item < 120; item++) {
      add.accept(item);
    }
    for (int item = 10; item < 120; item++) {
      remove.accept(item);
    }
  }

  static void settings() throws Exception {
    scene("lazy defaults", () -> String.format("%tc", new Date()));
    scene("property", () -> System.setProperty("shop.mode", "fast"));
    scene("locale", () -> Locale.setDefault(Locale.CANADA_FRENCH));
    scene("zone", () -> TimeZone.setDefault(TimeZone.getTimeZone("Pacific/Apia")));
    scene("stream", () -> System.setErr(new PrintStream(new ByteArrayOutputStream())));
    scene("interrupt", () -> Thread.currentThread().interrupt());
    Thread.interrupted();
    Probe.look(false);
  }

  static void files() throws Exception {
    scene("io", () -> new FileOutputStream("io.txt").close());
    scene("nio", () -> Files.write(Paths.get("io.txt"), new byte[3]));
    scene("move", () -> new File("io.txt").renameTo(new File("moved.txt")));
    scene("tree", () -> Files.createFile(Files.createDirectories(Paths.get("a/b")).resolve("c")));
    scene("delete", () -> new File("moved.txt").delete());
    scene("scratch", () -> File.createTempFile("scratch", null));
    scene("log", () -> new RandomAccessFile("app.log", "rw").close());
    scene("temporary", () -> new File(System.getProperty("java.io.tmpdir"), "t").createNewFile());
  }

  static void outside() throws Exception {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    int port;
    try (ServerSocket server = new ServerSocket(0, 5, loopback)) {
      port = server.getLocalPort();
      new Socket(loopback, port).close();
    }
    new ServerSocket(port, 5, loopback).close();
    try (ServerSocketChannel server = ServerSocketChannel.open()) {
      SocketChannel.open(server.bind(new InetSocketAddress(loopback, 0)).getLocalAddress()).close();
    }
    try (DatagramSocket server = new DatagramSocket(0, loopback);
        DatagramSocket client = new DatagramSocket(0, loopback)) {
      client.connect(loopback, server.getLocalPort());
    }
    new ProcessBuilder(System.getProperty("java.home") + "/bin/java", "-fullversion")
        .start()
        .waitFor();
  }

  static void secrets() throws Exception {
    scene("secret", () -> Holder.apiToken = "hunter2");
    scene("secret", () -> System.setProperty("db.password", "hunter2"));
    scene(
        "secret",
        () -> Holder.value = new TreeMap<>(Collections.singletonMap("password", "hunter2")));
  }

  static void threads() throws Exception {
    Map<Integer, List<Integer>> busy = new HashMap<>();
    Holder.value = busy;
    Runnable work =
        () -> {
          for (int step = 0; !Thread.interrupted(); step++) {
            busy.computeIfAbsent(step % 97, key -> new LinkedList<>()).add(step);
            busy.remove(step * 7 % 97);
          }
        };
    Thread worker = new Thread(work, "worker-17");
    scene("thread", true, worker::start);
    for (int look = 0; look < 200; look++) {
      Probe.look(true);
    }
    worker.interrupt();
    worker.join();
  }
}
