package faultd.matching;

import faultd.engine.Access;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** One step of a chain: a getter, a field, a map's key or an index. */
final class Step {
  private static final Object[] NO_ARGUMENTS = {};

  /** In place of a member, for a map. Testing each value for an interface would be slow. */
  private static final Object KEY = new Object();

  private final Access access;
  private final String name;
  private final boolean isCall;

  /** Below 0 if it is no index. */
  private final int index;

  private final Map<Class<?>, Found> members = new ConcurrentHashMap<>();

  /** Most steps only ever meet one class, and then need no lookup. */
  private Found last;

  Step(String word, Access access) {
    this.access = access;
    isCall = word.endsWith("()");
    name = word.replace("()", "");
    index = Character.isDigit(word.charAt(0)) ? Integer.parseInt(word) : -1;
  }

  Object from(Object owner) {
    if (index >= 0) {
      return item(owner);
    }
    Object member = memberOf(owner.getClass());
    if (member == KEY) {
      return ((Map<?, ?>) owner).get(name);
    }
    if (member == Expression.UNREADABLE) {
      return member;
    }
    try {
      return isCall ? ((Method) member).invoke(owner, NO_ARGUMENTS) : ((Field) member).get(owner);
    } catch (ReflectiveOperationException threw) {
      return Expression.UNREADABLE;
    }
  }

  private Object memberOf(Class<?> type) {
    Found found = last;
    if (found == null || found.type != type) {
      found = members.get(type);
      if (found == null) {
        found = new Found(type, find(type));
        members.put(type, found);
        last = found;
      }
    }
    return found.member;
  }

  private Object item(Object owner) {
    if (owner instanceof Object[]) {
      Object[] items = (Object[]) owner;
      return index < items.length ? items[index] : null;
    }
    if (!(owner instanceof Iterable)) {
      return Expression.UNREADABLE;
    }
    Iterator<?> items = ((Iterable<?>) owner).iterator();
    for (int passed = 0; passed < index && items.hasNext(); passed++) {
      items.next();
    }
    return items.hasNext() ? items.next() : null;
  }

  private Object find(Class<?> type) {
    if (!isCall && Map.class.isAssignableFrom(type)) {
      return KEY;
    }
    for (Class<?> level = type; level != null; level = level.getSuperclass()) {
      try {
        return isCall ? access.open(level.getDeclaredMethod(name))
                      : access.open(level.getDeclaredField(name));
      } catch (ReflectiveOperationException | LinkageError ignored) {
        // A parent may have it.
      }
    }
    try {
      // An interface's default method.
      return isCall ? access.open(type.getMethod(name)) : Expression.UNREADABLE;
    } catch (ReflectiveOperationException | LinkageError absent) {
      return Expression.UNREADABLE;
    }
  }

  /** A class's Method or Field, KEY or UNREADABLE. */
  private static final class Found {
    final Class<?> type;
    final Object member;

    Found(Class<?> type, Object member) {
      this.type = type;
      this.member = member;
    }
  }
}
