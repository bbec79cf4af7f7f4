package faultd.matching;

import faultd.engine.Access;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;

/** What the expressions of one fault share: access to private members, and what was remembered. */
public final class Reading {
  /** More wrappers than any driver has. */
  private static final int MAX_DEPTH = 16;

  final Access access;

  private final Map<Object, Object> remembered = Collections.synchronizedMap(new WeakHashMap<>());

  /** By depth, the first arguments of the calls whose results are to be remembered. */
  private final ThreadLocal<Object[]> expected = new ThreadLocal<>();

  public Reading(Access access) {
    this.access = access;
  }

  public void expect(Object argument, int depth) {
    if (expected.get() == null) {
      expected.set(new Object[MAX_DEPTH]);
    }
    expected.get()[depth % MAX_DEPTH] = argument;
  }

  /** Notes, say, the SQL that a statement was prepared with, which JDBC has no way to ask for. */
  public void remember(Object result, int depth) {
    Object[] arguments = expected.get();
    if (result != null && arguments != null) {
      remembered.put(result, arguments[depth % MAX_DEPTH]);
      arguments[depth % MAX_DEPTH] = null;
    }
  }

  /** Null if nothing is known of it. */
  Object recall(Object self) {
    return remembered.get(self);
  }
}
