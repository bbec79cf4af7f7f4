package faultd.hooks;

import faultd.engine.Access;
import faultd.engine.Effect;
import faultd.engine.Refusal;
import faultd.engine.Request;
import faultd.engine.Status;
import faultd.engine.Term;
import faultd.matching.Expression;
import faultd.matching.Reading;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A fault on calls: it rewrites the methods that its rows name, and restores them at the end. */
public final class Hooks implements Effect {
  static final String HOOK_CLASS = "java.lang.FaultdHook1";

  /** How long a class that was being loaded as the fault ended may take to appear. */
  private static final int LOADING_TRIES = 10;

  private static final long LOADING_PAUSE_MILLIS = 20;
  private static final Class<?>[] NO_CLASSES = {};

  private final Request request;
  private final Term term;
  private final Status status;
  private final Access access;
  private final Instrumentation instrumentation;
  private final Sites sites;

  // Each is null until it is in place.
  private Drain drain;
  private Dispatcher dispatcher;
  private Rewriter rewriter;

  public Hooks(Request request, Term term, Status status, Access access) {
    this.request = request;
    this.term = term;
    this.status = status;
    this.access = access;
    instrumentation = access.instrumentation;
    sites = new Sites(status);
  }

  @Override
  public void prepare() throws Refusal {
    Reading reading = new Reading(access);
    List<Row> rows = readRows(reading);
    try {
      access.defineInJavaLang(HOOK_CLASS);
    } catch (ReflectiveOperationException refused) {
      throw new Refusal("this JVM does not take faultd's hook (" + refused + "); use HotSpot");
    }
    if (request.has("pool-size")) {
      drain = new Drain(term, status, new Expression(request.text("pool-size"), reading));
    }
    Action action = new Action(request, access);
    dispatcher = new Dispatcher(term, sites, action, new Choice(request), reading, drain);
    rewriter = new Rewriter(rows, sites, action, dispatcher.install());
    instrumentation.addTransformer(rewriter, true);

    Class<?>[] loaded = instrumentation.getAllLoadedClasses();
    rewrite(loaded);
    for (Site site : sites.all()) {
      sites.canTake(site, action);
    }
    if (sites.countActing() == 0) {
      refuseUnlessItMayCome(rows, loaded);
    }
  }

  private List<Row> readRows(Reading reading) throws Refusal {
    List<Row> rows = new ArrayList<>();
    for (Request row : request.rows()) {
      rows.add(new Row(row, request, reading));
    }
    String first = rows.get(0).types.get(0);
    if (Rewriter.isForbidden(first) && !rows.get(0).hasSubtypes) {
      throw new Refusal("a hook itself runs on the package of " + first
          + ", and would call itself; name a method of the application that calls it");
    }
    return rows;
  }

  private void rewrite(Class<?>[] loaded) {
    List<Class<?>> wanted = new ArrayList<>();
    for (Class<?> type : loaded) {
      if (instrumentation.isModifiableClass(type) && rewriter.wants(type)) {
        wanted.add(type);
      }
    }
    for (Map.Entry<Class<?>, Throwable> failure : retransform(wanted).entrySet()) {
      Class<?> type = failure.getKey();
      sites.refuse(type.getName(), type.getClassLoader(), failure.getValue());
    }
  }

  /** Returns the classes that failed, each with the cause. */
  private Map<Class<?>, Throwable> retransform(Collection<Class<?>> types) {
    Map<Class<?>, Throwable> failures = new HashMap<>();
    // All at once stops the JVM once, but then one class that fails holds back the others.
    if (types.isEmpty() || tryToRetransform(types.toArray(NO_CLASSES)) == null) {
      return failures;
    }
    for (Class<?> type : types) {
      Throwable failure = tryToRetransform(type);
      if (failure != null) {
        failures.put(type, failure);
      }
    }
    return failures;
  }

  /** Returns why it failed, or null. */
  private Throwable tryToRetransform(Class<?>... types) {
    try {
      instrumentation.retransformClasses(types);
      return null;
    } catch (UnmodifiableClassException | RuntimeException | LinkageError | InternalError cause) {
      return cause;
    }
  }

  private void refuseUnlessItMayCome(List<Row> rows, Class<?>[] loaded) throws Refusal {
    if (sites.firstSkipped() != null) {
      throw new Refusal("no method can take the fault: " + sites.firstSkipped());
    }
    Row first = rows.get(0);
    boolean mayCome = first.hasSubtypes || Diagnosis.firstLoaded(rows, loaded) == null;
    if (mayCome && request.has("allow-unloaded")) {
      return;
    }
    String why = request.has("library") ? Diagnosis.ofLibrary(request.text("library"), rows, loaded)
                                        : Diagnosis.ofMethod(first, loaded);
    throw new Refusal("nothing was rewritten: " + why);
  }

  @Override
  public void begin() {
    // Each hook asks the term, which is now open.
  }

  @Override
  public void report(Status into) {
    if (dispatcher != null) {
      dispatcher.report(into);
    }
    if (drain != null) {
      into.held = drain.held();
    }
    into.isSettled = true;
    into.methods = sites.countActing();
  }

  @Override
  public void restore() throws Exception {
    sites.close();
    if (rewriter != null) {
      instrumentation.removeTransformer(rewriter);
    }
    if (dispatcher != null) {
      dispatcher.uninstall();
    }
    try {
      restoreClasses();
    } finally {
      if (drain != null) {
        drain.restore();
      }
    }
  }

  /** With our transformer gone, the JVM starts from the original and applies only the others'. */
  private void restoreClasses() throws Refusal {
    for (Map.Entry<Class<?>, Throwable> failure : retransform(findRewritten()).entrySet()) {
      String name = failure.getKey().getName();
      if (!(failure.getValue() instanceof InternalError)) {
        throw new Refusal("the JVM does not restore " + name + ": " + failure.getValue());
      }
      // The JVM neither runs nor redefines a class whose static initialiser has thrown.
      status.note("lasting", name + " failed to initialise, and cannot be used until a restart");
    }
  }

  private Set<Class<?>> findRewritten() {
    Set<Class<?>> found = new HashSet<>();
    Set<Site> missing = new HashSet<>(sites.all());
    for (int tries = 0; tries < LOADING_TRIES && !missing.isEmpty(); tries++) {
      Term.pause(tries == 0 ? 0 : LOADING_PAUSE_MILLIS);
      Set<String> names = new HashSet<>();
      for (Site site : missing) {
        names.add(site.className);
      }
      for (Class<?> type : instrumentation.getAllLoadedClasses()) {
        if (names.contains(type.getName()) && takeSitesOf(type, missing)) {
          found.add(type);
        }
      }
    }
    return found;
  }

  /** Returns whether the class has a hook. */
  private boolean takeSitesOf(Class<?> type, Set<Site> missing) {
    boolean isHooked = false;
    for (Site site : sites.all()) {
      if (site.isIn(type)) {
        missing.remove(site);
        isHooked |= !site.isRefused;
      }
    }
    return isHooked;
  }
}
