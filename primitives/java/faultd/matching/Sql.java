package faultd.matching;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;

/** A statement's kind and tables, in any dialect. It follows keywords, and checks no grammar. */
final class Sql {
  private static final List<String> VERBS =
      Arrays.asList("select", "insert", "update", "delete", "merge", "replace");

  /** What may stand between a keyword and its table. */
  private static final List<String> FILLERS = Arrays.asList(
      "only", "ignore", "low_priority", "if", "not", "exists", "table", "into", "lateral");

  /** After these, a comma no longer leads to a table. */
  private static final List<String> LIST_ENDS = Arrays.asList("where", "group", "order", "having",
      "set", "limit", "union", "except", "intersect", "window", "returning", "for", "select", ";");

  /** What a level of parentheses is at. */
  private enum Place { EXPRESSION, QUERY, TABLE_LIST }

  private final List<String> words;

  Sql(String text) {
    words = SqlWords.of(text);
  }

  /** Its first word; or, after WITH, the verb of the statement that the queries are for. */
  String kind() {
    int depth = 0;
    boolean hasWith = false;
    for (String word : words) {
      if ("with".equals(word) && !hasWith) {
        hasWith = true;
        depth = 0;
      } else if (hasWith ? depth == 0 && VERBS.contains(word) : SqlWords.isName(word)) {
        return word;
      } else if ("(".equals(word)) {
        depth++;
      } else if (")".equals(word)) {
        depth--;
      }
    }
    return "";
  }

  /** Each as it is written, and also without its schema. */
  List<String> tables() {
    List<String> tables = new ArrayList<>();
    Deque<Place> outer = new ArrayDeque<>();
    Place place = Place.QUERY;
    for (int index = 0; index < words.size(); index++) {
      String word = words.get(index);
      if ("(".equals(word)) {
        outer.push(place);
        place = Place.EXPRESSION;
      } else if (")".equals(word) && !outer.isEmpty()) {
        place = outer.pop();
      } else if (startsAList(index, place) || (",".equals(word) && place == Place.TABLE_LIST)) {
        place = Place.TABLE_LIST;
        addTable(index + 1, tables);
      } else if (leadsToOneTable(index)) {
        addTable(index + 1, tables);
      } else if (VERBS.contains(word) && !"(".equals(at(index + 1)) || "select".equals(word)) {
        place = Place.QUERY;
      } else if (place == Place.TABLE_LIST && LIST_ENDS.contains(word)) {
        place = Place.QUERY;
      }
    }
    return tables;
  }

  /** Not in EXTRACT(year FROM day), IS DISTINCT FROM, FOR UPDATE or ON DUPLICATE KEY UPDATE. */
  private boolean startsAList(int index, Place place) {
    String before = at(index - 1);
    if ("from".equals(at(index))) {
      return place != Place.EXPRESSION && !"distinct".equals(before);
    }
    return "update".equals(at(index)) && !SqlWords.isName(before);
  }

  private boolean leadsToOneTable(int index) {
    String word = at(index);
    if (index == 0 && Arrays.asList("insert", "replace", "delete").contains(word)) {
      // Some dialects leave INTO or FROM out.
      return !words.contains("from") || !"delete".equals(word);
    }
    return Arrays.asList("join", "into", "table", "truncate", "using").contains(word);
  }

  private void addTable(int start, List<String> tables) {
    int index = start;
    // Joins may stand in parentheses, but after USING those hold columns.
    boolean mayBeNested = !"using".equals(at(start - 1));
    while (FILLERS.contains(at(index)) || (mayBeNested && "(".equals(at(index)))) {
      index++;
    }
    if (Arrays.asList("select", "with", "values").contains(at(index))) {
      return;
    }
    String full = "";
    String bare = null;
    while (SqlWords.isName(at(index))) {
      bare = at(index).replace(SqlWords.QUOTED, "");
      full += full.isEmpty() ? bare : "." + bare;
      index = ".".equals(at(index + 1)) ? index + 2 : -1;
    }
    if (bare != null) {
      tables.add(full);
      tables.add(bare);
    }
  }

  private String at(int index) {
    return index >= 0 && index < words.size() ? words.get(index) : "";
  }
}
