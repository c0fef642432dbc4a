package dev.flaky.database;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The runner's view of all databases. Until {@link #start}, every call does nothing. */
public final class Databases {
  /** Guards everything in this package but the order of rows. */
  static final Object LOCK = new Object();

  static final Map<String, Database> BY_URL = new LinkedHashMap<>();
  static final Findings FINDINGS = new Findings();

  private static volatile boolean isOn;
  private static volatile boolean areContainersUsed;
  private static volatile boolean hasAServer;
  private static File journals;
  private static boolean watchesState;
  private static Consumer<String[]> engine;

  private Databases() {}

  /** The journals of servers go in that folder. */
  public static void start(String folder, boolean probed, Consumer<String[]> messages) {
    journals = new File(folder);
    watchesState = probed;
    engine = messages;
    isOn = true;
  }

  /** The tests start servers themselves, so each JVM has new ones, unless they are to be reused. */
  public static void noteContainers() {
    Properties settings = new Properties();
    File file = new File(System.getProperty("user.home"), ".testcontainers.properties");
    try (InputStream in = new FileInputStream(file)) {
      settings.load(in);
    } catch (IOException ignored) {
      // Most machines have none.
    }
    areContainersUsed =
        !Boolean.parseBoolean(settings.getProperty("testcontainers.reuse.enable"))
            && !Boolean.parseBoolean(System.getenv("TESTCONTAINERS_REUSE_ENABLE"));
  }

  /** Docker gives a container a port of the ephemeral range, which a lasting server avoids. */
  private static boolean isOfAContainer(String url) {
    Matcher port = Pattern.compile(":(\\d{5})\\b").matcher(url);
    return areContainersUsed && port.find() && Integer.parseInt(port.group(1)) >= 32_768;
  }

  /** Ends what came since the last test, or that test. Returns the messages about it. */
  public static List<String[]> look(boolean wasATest, boolean classEnded) {
    List<String[]> messages = new ArrayList<>();
    unheard(
        () -> {
          BY_URL.values().forEach(database -> database.endPeriod(wasATest));
          if (wasATest || classEnded) {
            messages.addAll(FINDINGS.take(watchesState, classEnded));
          }
        });
    return messages;
  }

  /**
   * Undoes what this JVM has written to servers. If tests may still be running, they get no
   * further.
   */
  public static void end(boolean areTestsRunning) {
    // A test that hangs in a database in the JVM may hold the lock.
    if (!hasAServer) {
      return;
    }
    unheard(
        () -> {
          Jdbc.isStopped = areTestsRunning;
          isOn = false;
          BY_URL.values().stream()
              .filter(database -> database.outlivesTheJvm)
              .forEach(Database::undoAll);
          FINDINGS.take(false, false).forEach(engine);
        });
  }

  /** For our own statements, which the hooks must not follow. */
  static void unheard(Runnable work) {
    if (isOn && Jdbc.enter()) {
      // A driver may give up on a thread that a test has left interrupted.
      boolean wasInterrupted = Thread.interrupted();
      try {
        synchronized (LOCK) {
          work.run();
        }
      } finally {
        Jdbc.leave();
        if (wasInterrupted) {
          Thread.currentThread().interrupt();
        }
      }
    }
  }

  /** Null if there is no need to follow it. */
  static Database of(Connection connection, Callable<Connection> opener) throws SQLException {
    DatabaseMetaData about = connection.getMetaData();
    String url = String.valueOf(about.getURL());
    boolean isRemote = url.matches("(?!.*:file:).*(://|:@).*");
    boolean outlives = isRemote && !isOfAContainer(url);
    if (!outlives && !watchesState) {
      return null;
    }
    Database database = BY_URL.get(url);
    if (database == null) {
      // What follows the name of the database may be a password, and may differ from run to run.
      String name = outlives ? url.split("[?;]", 2)[0] + " " + connection.getCatalog() : "";
      File journal =
          outlives
              ? new File(journals, UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).toString())
              : null;
      database =
          BY_URL.values().stream()
              .filter(known -> known.outlivesTheJvm && known.journal.files.stem.equals(journal))
              .findAny()
              .orElse(null);
      boolean isInMemory = !isRemote && url.matches("jdbc:(h2:mem|hsqldb:mem|derby:memory):.*");
      database =
          database == null ? new Database(isRemote, isInMemory, journal, FINDINGS) : database;
      boolean isNew = !BY_URL.containsValue(database);
      BY_URL.put(url, database);
      database.opener = database.opener == null ? opener : database.opener;
      if (outlives && isNew) {
        hasAServer = true;
        engine.accept(new String[] {"server"});
        // A JVM that was killed has left this.
        database.undoAll();
        database.journal.files.share();
      }
    }
    database.opener = database.opener == null ? opener : database.opener;
    return database;
  }
}
