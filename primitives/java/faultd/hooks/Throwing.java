package faultd.hooks;

import faultd.engine.Access;
import faultd.engine.Refusal;
import faultd.engine.Request;
import java.lang.reflect.Constructor;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collections;

/** An exception that a method throws, made anew for each call. */
final class Throwing implements Ending {
  /** The constructors that will do, best first. */
  private static final Class<?>[][] SHAPES = {{String.class}, {String.class, Throwable.class}, {}};

  private final Constructor<?> constructor;
  private final Object[] arguments;

  Throwing(Request request, Site site, Access access) throws Refusal {
    Class<?> type = load(request.has("throw") ? request.text("throw") : firstDeclared(site), site);
    boolean isUnchecked =
        RuntimeException.class.isAssignableFrom(type) || Error.class.isAssignableFrom(type);
    boolean isDeclared =
        site.declared == null || !Collections.disjoint(site.declared, Ancestors.of(type));
    if (!isUnchecked && !isDeclared && !request.has("allow-undeclared")) {
      String others = site.declared.isEmpty() ? "" : String.join(", ", site.declared) + " or ";
      throw new Refusal("does not declare " + type.getName() + ", so no caller expects it; throw "
          + others + "a RuntimeException, or give allow-undeclared");
    }
    constructor = constructorOf(type, access);
    Object[] all = {request.text("message"), null};
    arguments = Arrays.copyOf(all, constructor.getParameterCount());
    rehearse();
  }

  private static String firstDeclared(Site site) throws Refusal {
    if (site.declared == null || site.declared.isEmpty()) {
      throw new Refusal("declares no exception; name one to throw");
    }
    return site.declared.get(0);
  }

  private static Class<?> load(String name, Site site) throws Refusal {
    Class<?> type;
    try {
      type = Class.forName(name, false, site.loader);
    } catch (ClassNotFoundException | LinkageError absent) {
      throw new Refusal("cannot see a class " + name + "; give an exception's full name, such as "
          + "java.lang.IllegalStateException");
    }
    if (!Throwable.class.isAssignableFrom(type) || Modifier.isAbstract(type.getModifiers())) {
      throw new Refusal("cannot throw " + name + ", which is abstract or no exception; name one "
          + "such as java.lang.IllegalStateException");
    }
    return type;
  }

  private static Constructor<?> constructorOf(Class<?> type, Access access) throws Refusal {
    for (Class<?>[] shape : SHAPES) {
      try {
        return access.open(type.getDeclaredConstructor(shape));
      } catch (ReflectiveOperationException | LinkageError ignored) {
        // The next shape may be there.
      }
    }
    throw new Refusal("cannot make a " + type.getName() + ", which has no constructor that takes "
        + "a message or nothing; name another exception");
  }

  @Override
  public Object end() throws Throwable {
    Throwable made = (Throwable) constructor.newInstance(arguments);
    // It then looks as if the method itself had thrown it.
    StackTraceElement[] frames = made.getStackTrace();
    for (int index = 0; index < frames.length; index++) {
      if (Hooks.HOOK_CLASS.equals(frames[index].getClassName())) {
        made.setStackTrace(Arrays.copyOfRange(frames, index + 1, frames.length));
        break;
      }
    }
    throw made;
  }

  /** Makes one, so that a constructor that fails does so before any call meets it. */
  private void rehearse() throws Refusal {
    try {
      constructor.newInstance(arguments);
    } catch (ReflectiveOperationException | LinkageError failure) {
      Throwable cause = failure.getCause() == null ? failure : failure.getCause();
      throw new Refusal("cannot make a " + constructor.getName() + ", whose constructor throws "
          + cause + "; name another exception");
    }
  }
}
