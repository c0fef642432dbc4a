package dev.flaky.perturb;

import java.util.ArrayList;
import java.util.Collection;
import java.util.ConcurrentModificationException;
import java.util.Enumeration;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.StringJoiner;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/**
 * One pass over a collection, in another order. A patched method of the JDK hands over to the
 * method here that has its signature.
 */
public final class Walk {
  public static final int KEYS = 0;
  public static final int VALUES = 1;

  /** The entries of a map, or the elements of a set. */
  public static final int ITEMS = 2;

  private final Reorderable collection;
  private final int part;
  private final List<Item> items = new ArrayList<>();
  private int changes;

  Walk(Reorderable collection, int part, Arrangement arrangement, long key) {
    this.collection = collection;
    this.part = part;
    this.changes = collection.flakyChanges();
    for (Object item : collection.flakyItems()) {
      items.add(new Item(collection, item));
    }
    arrangement.apply(items, key);
  }

  public Iterator<Object> iterator() {
    return new Cursor(part);
  }

  /** Takes the view that was asked, as a spliterator binds to its contents only when it is used. */
  public Spliterator<Object> spliterator(Collection<?> view) {
    boolean unsized = collection instanceof ConcurrentMap || collection instanceof WeakHashMap;
    int distinct = part == VALUES ? 0 : Spliterator.DISTINCT;
    return Spliterators.spliterator(view, distinct | (unsized ? Spliterator.CONCURRENT : 0));
  }

  public Enumeration<Object> keys() {
    return new Cursor(KEYS);
  }

  public Enumeration<Object> elements() {
    return new Cursor(VALUES);
  }

  public Object[] toArray() {
    return toArray(new Object[0]);
  }

  public <T> T[] toArray(T[] array) {
    List<Object> all = new ArrayList<>();
    for (Item item : items) {
      all.add(item.get(part));
    }
    return all.toArray(array);
  }

  @SuppressWarnings("overloads") // The JDK chose the names.
  public void forEach(Consumer<Object> action) {
    for (Item item : items) {
      action.accept(item.get(part));
      checkUnchanged();
    }
  }

  @SuppressWarnings("overloads")
  public void forEach(BiConsumer<Object, Object> action) {
    for (Item item : items) {
      action.accept(item.key, item.get(VALUES));
      checkUnchanged();
    }
  }

  public void replaceAll(BiFunction<Object, Object, Object> function) {
    for (Item item : items) {
      item.entry().setValue(function.apply(item.key, item.get(VALUES)));
      checkUnchanged();
    }
  }

  /** The text of the map, for those that do not build it from their entry set. */
  @Override
  public String toString() {
    StringJoiner text = new StringJoiner(", ", "{", "}");
    for (Item item : items) {
      text.add(shown(item.key) + "=" + shown(item.get(VALUES)));
    }
    return text.toString();
  }

  @SuppressWarnings("ReferenceEquality")
  private Object shown(Object value) {
    return value == collection ? "(this Map)" : value;
  }

  private void checkUnchanged() {
    if (collection.flakyChanges() != changes) {
      throw new ConcurrentModificationException();
    }
  }

  /** The key is held apart from its entry, which may be weak or tied to a slot of the table. */
  static final class Item {
    final Object key;
    final Object item;

    @SuppressWarnings("unchecked")
    Item(Reorderable collection, Object item) {
      this.key = collection instanceof Map ? ((Map.Entry<?, ?>) item).getKey() : item;
      this.item =
          collection instanceof IdentityHashMap
              ? new IdentityEntry((Map<Object, Object>) collection, key)
              : item;
    }

    @SuppressWarnings("unchecked")
    Map.Entry<Object, Object> entry() {
      return (Map.Entry<Object, Object>) item;
    }

    Object get(int part) {
      return part == KEYS ? key : part == VALUES ? entry().getValue() : item;
    }
  }

  @SuppressWarnings("JdkObsolete") // ConcurrentHashMap hands out enumerations.
  private final class Cursor implements Iterator<Object>, Enumeration<Object> {
    private final int wanted;
    private int next;
    private Item last;

    Cursor(int wanted) {
      this.wanted = wanted;
    }

    @Override
    public boolean hasNext() {
      return next < items.size();
    }

    @Override
    public Object next() {
      checkUnchanged();
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      last = items.get(next++);
      return last.get(wanted);
    }

    @Override
    public void remove() {
      if (last == null) {
        throw new IllegalStateException();
      }
      checkUnchanged();
      if (collection instanceof Map) {
        ((Map<?, ?>) collection).remove(last.key);
      } else {
        ((Collection<?>) collection).remove(last.key);
      }
      last = null;
      changes = collection.flakyChanges();
    }

    @Override
    public boolean hasMoreElements() {
      return hasNext();
    }

    @Override
    public Object nextElement() {
      return next();
    }
  }
}
