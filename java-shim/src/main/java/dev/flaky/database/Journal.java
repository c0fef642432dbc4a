package dev.flaky.database;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * What this JVM has changed in one database. For a server it is also on disk, in case the JVM is
 * killed.
 */
final class Journal {
  private final List<Change> changes = new ArrayList<>();

  /** Null unless the database outlives the JVM. */
  final Journals files;

  /** The changes from here on may turn out to be part of a new schema, and must then stay. */
  private int inDoubtFrom = Integer.MAX_VALUE;

  Journal(Journals files) {
    this.files = files;
  }

  int size() {
    return changes.size();
  }

  List<Change> since(int size) {
    return Change.net(changes.subList(Math.min(size, changes.size()), changes.size()));
  }

  /** With those that other JVMs have left to it. */
  List<Change> all() {
    List<Change> all = new ArrayList<>();
    files.others().forEach(file -> load(file, all));
    all.addAll(changes);
    return Change.net(all);
  }

  void add(Change change) {
    changes.add(change);
    if (changes.size() <= inDoubtFrom) {
      write(Collections.singletonList(change), true);
    }
  }

  void doubtFrom(int size) {
    if (size < inDoubtFrom) {
      inDoubtFrom = size;
      write(changes.subList(0, size), false);
    }
  }

  /** Forgets the changes that were in doubt if they are to stay. */
  void endDoubt(boolean staying) {
    if (inDoubtFrom <= changes.size()) {
      if (staying) {
        changes.subList(inDoubtFrom, changes.size()).clear();
      }
      write(changes, false);
    }
    inDoubtFrom = Integer.MAX_VALUE;
  }

  void clear() {
    changes.clear();
    files.others().forEach(File::delete);
    write(changes, false);
  }

  private static void load(File file, List<Change> changes) {
    try (InputStream in = new BufferedInputStream(new FileInputStream(file))) {
      while (in.available() > 0) {
        changes.add((Change) new ObjectInputStream(in).readObject());
      }
    } catch (IOException | ClassNotFoundException cutShort) {
      // The JVM that wrote it was killed in the middle of an entry.
      return;
    }
  }

  /** Through a stream, as a channel would be closed by an interrupt that a test left behind. */
  private void write(List<Change> some, boolean appends) {
    File file = files == null ? null : files.own;
    if (file == null || (some.isEmpty() && (!file.exists() || file.delete()))) {
      return;
    }
    try (OutputStream out = new FileOutputStream(file, appends)) {
      for (Change change : some) {
        ByteArrayOutputStream entry = new ByteArrayOutputStream();
        try (ObjectOutputStream objects = new ObjectOutputStream(entry)) {
          objects.writeObject(change);
        }
        entry.writeTo(out);
      }
    } catch (IOException full) {
      // What is in memory still serves, unless the JVM is killed as well.
      return;
    }
  }
}
