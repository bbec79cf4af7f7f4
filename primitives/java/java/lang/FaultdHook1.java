package java.lang;

/**
 * What rewritten methods call. It is in java.lang because every class loader and module sees that.
 *
 * <p>A JVM keeps this class until it restarts, so it must never change; a new one takes a new
 * number. A call that began before a fault ended still comes here afterwards, and then finds no
 * hook under its fault's number.
 */
public abstract class FaultdHook1 {
  /** What {@link #enter} returns for the method to run as usual. */
  public static final Object PASS = new Object();

  private static volatile FaultdHook1[] installed = {};
  private static int lastNumber;

  private int number;

  protected FaultdHook1() {}

  protected abstract Object onEnter(Object self, Object[] arguments, int site) throws Throwable;

  protected abstract Object onLeave(Object result, int site) throws Throwable;

  protected abstract void onUnwind();

  /** Returns the fault's number. It fits an instruction, so no constant pool grows by it. */
  public final int install() {
    synchronized (PASS) {
      do {
        lastNumber = (lastNumber + 1) % Short.MAX_VALUE;
      } while (find(lastNumber) != null);
      number = lastNumber;
      FaultdHook1[] hooks = new FaultdHook1[installed.length + 1];
      System.arraycopy(installed, 0, hooks, 1, installed.length);
      hooks[0] = this;
      installed = hooks;
      return number;
    }
  }

  public final void uninstall() {
    synchronized (PASS) {
      if (find(number) != this) {
        return;
      }
      FaultdHook1[] hooks = new FaultdHook1[installed.length - 1];
      int count = 0;
      for (FaultdHook1 hook : installed) {
        if (hook != this) {
          hooks[count++] = hook;
        }
      }
      installed = hooks;
    }
  }

  private static FaultdHook1 find(int fault) {
    for (FaultdHook1 hook : installed) {
      if (hook.number == fault) {
        return hook;
      }
    }
    return null;
  }

  /** At a method's start. Returns {@link #PASS}, or what the method is to return at once. */
  public static Object enter(Object self, Object[] arguments, int fault, int site)
      throws Throwable {
    FaultdHook1 hook = find(fault);
    return hook == null ? PASS : hook.onEnter(self, arguments, site);
  }

  /** As a method returns. Returns what it is to return. */
  public static Object leave(Object result, int fault, int site) throws Throwable {
    FaultdHook1 hook = find(fault);
    return hook == null ? result : hook.onLeave(result, site);
  }

  /** As an exception leaves a method, also one that the hook threw. */
  public static void unwind(int fault) {
    FaultdHook1 hook = find(fault);
    if (hook != null) {
      hook.onUnwind();
    }
  }
}
