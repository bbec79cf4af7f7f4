package faultd.hooks;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.TreeSet;

/** Finds the names that someone may have meant. A JVM has too many to send them to the agent. */
final class NearNames {
  private static final int MAX_SUGGESTIONS = 5;

  private NearNames() {}

  /** Without its package, its outer class or its parameters. */
  static String lastPart(String name) {
    String bare = name.indexOf('(') < 0 ? name : name.substring(0, name.indexOf('('));
    return bare.substring(Math.max(bare.lastIndexOf('.'), bare.lastIndexOf('$')) + 1);
  }

  /** "; did you mean …?", or {@code otherwise} after the semicolon. */
  static String suggest(String name, Collection<String> candidates, String otherwise) {
    String wanted = lastPart(name).toLowerCase(Locale.ROOT);
    int most = Math.min(9, Math.max(1, wanted.length() / 3));
    // The distance is one digit, so the best sort first.
    TreeSet<String> near = new TreeSet<>();
    for (String candidate : candidates) {
      String part = lastPart(candidate).toLowerCase(Locale.ROOT);
      if (Math.abs(part.length() - wanted.length()) <= most) {
        int distance = distance(wanted, part);
        if (distance <= most) {
          near.add(distance + candidate);
        }
      }
    }
    List<String> best = new ArrayList<>();
    while (!near.isEmpty() && best.size() < MAX_SUGGESTIONS) {
      best.add(near.pollFirst().substring(1));
    }
    return best.isEmpty() ? "; " + otherwise : "; did you mean " + String.join(", ", best) + "?";
  }

  /** How many letters must be added, dropped, changed or swapped with the next. */
  private static int distance(String one, String other) {
    int[][] costs = new int[one.length() + 1][other.length() + 1];
    for (int i = 0; i <= one.length(); i++) {
      for (int j = 0; j <= other.length(); j++) {
        if (i == 0 || j == 0) {
          costs[i][j] = i + j;
          continue;
        }
        int changed = costs[i - 1][j - 1] + (one.charAt(i - 1) == other.charAt(j - 1) ? 0 : 1);
        costs[i][j] = Math.min(changed, Math.min(costs[i - 1][j], costs[i][j - 1]) + 1);
        boolean isSwap = i > 1 && j > 1 && one.charAt(i - 1) == other.charAt(j - 2)
            && one.charAt(i - 2) == other.charAt(j - 1);
        if (isSwap) {
          costs[i][j] = Math.min(costs[i][j], costs[i - 2][j - 2] + 1);
        }
      }
    }
    return costs[one.length()][other.length()];
  }
}
