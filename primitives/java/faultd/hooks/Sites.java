package faultd.hooks;

import faultd.engine.Refusal;
import faultd.engine.Status;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The methods that one fault has rewritten, by number, and those that it had to leave alone. */
final class Sites {
  private static final int MAX_SITES = 10_000;

  private final List<Site> all = new CopyOnWriteArrayList<>();
  private final Status status;
  private volatile String firstSkipped;

  /** How many of them have been looked at by {@link #countActing}. */
  private int counted;

  private int acting;
  private boolean isClosed;

  Sites(Status status) {
    this.status = status;
  }

  List<Site> all() {
    return all;
  }

  Site get(int number) {
    return all.get(number);
  }

  /** A class comes by again whenever anyone retransforms it, and then keeps its numbers. */
  synchronized int add(Site site) throws Refusal {
    if (isClosed) {
      throw new Refusal("was loaded only as the fault ended");
    }
    for (int number = 0; number < all.size(); number++) {
      if (all.get(number).isSameAs(site)) {
        return number;
      }
    }
    if (all.size() == MAX_SITES) {
      throw new Refusal("is past the limit of " + MAX_SITES + " methods; name fewer");
    }
    all.add(site);
    return all.size() - 1;
  }

  /** Finishes the checks of a site. For a class that is loaded later, its first call does. */
  boolean canTake(Site site, Action action) {
    try {
      if (!site.isSkipped && !site.row.remembers) {
        action.checkThrow(site);
      }
    } catch (Refusal refusal) {
      site.isSkipped = true;
      skip(site + " " + refusal.getMessage());
    }
    return !site.isSkipped;
  }

  /** From now on nothing more is rewritten, not even by a transformer that is under way. */
  synchronized void close() {
    isClosed = true;
  }

  void skip(String why) {
    if (firstSkipped == null) {
      firstSkipped = why;
    }
    status.note("skipped", why);
  }

  /** Null if none was. */
  String firstSkipped() {
    return firstSkipped;
  }

  /** Takes back the sites of a class that stays as it was. */
  void refuse(String className, ClassLoader loader, Throwable cause) {
    for (Site site : all) {
      if (site.loader == loader && site.className.equals(className)) {
        site.isRefused = true;
      }
    }
    skip(className + " cannot be rewritten (" + cause + "); name a method of another class");
  }

  /** How many can act. Names the new ones in the status. For the engine's thread. */
  int countActing() {
    for (; counted < all.size(); counted++) {
      Site site = all.get(counted);
      if (!site.isRefused && !site.isSkipped && !site.row.remembers) {
        status.note("place", site.toString());
        acting++;
      }
    }
    return acting;
  }
}
