package dev.flaky.perturb;

import java.util.Map;

/** An entry of an identity map that stays right when a removal moves its key to another slot. */
final class IdentityEntry implements Map.Entry<Object, Object> {
  private final Map<Object, Object> map;
  private final Object key;

  IdentityEntry(Map<Object, Object> map, Object key) {
    this.map = map;
    this.key = key;
  }

  @Override
  public Object getKey() {
    return key;
  }

  @Override
  public Object getValue() {
    return map.get(key);
  }

  @Override
  public Object setValue(Object value) {
    return map.put(key, value);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Map.Entry
        && ((Map.Entry<?, ?>) other).getKey() == key
        && ((Map.Entry<?, ?>) other).getValue() == getValue();
  }

  @Override
  public int hashCode() {
    return System.identityHashCode(key) ^ System.identityHashCode(getValue());
  }

  @Override
  public String toString() {
    return key + "=" + getValue();
  }
}
