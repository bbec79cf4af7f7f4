package faultd.hooks;

import faultd.engine.Refusal;
import faultd.engine.Request;
import faultd.matching.Conditions;
import faultd.matching.Reading;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.Type;

/** One place to hook: types, their methods, and the conditions that a call there must meet. */
final class Row {
  final List<String> types;
  final List<MethodPattern> methods = new ArrayList<>();

  /** Whether what extends or implements the types counts too. */
  final boolean hasSubtypes;

  /** Whether it never acts, and only notes a method's first argument under its result. */
  final boolean remembers;

  final Conditions conditions;

  Row(Request row, Request fault, Reading reading) throws Refusal {
    types = Arrays.asList(row.text("types").split(" "));
    for (String method : row.text("methods").split(" ")) {
      methods.add(new MethodPattern(method));
    }
    hasSubtypes = row.has("subtypes");
    remembers = row.has("remembers");
    conditions = new Conditions(row, fault, reading);
  }

  boolean covers(String type, Set<String> ancestors) {
    return types.contains(type) || (hasSubtypes && !Collections.disjoint(types, ancestors));
  }

  boolean names(String method, String descriptor) {
    for (MethodPattern pattern : methods) {
      if (pattern.matches(method, descriptor)) {
        return true;
      }
    }
    return false;
  }

  boolean namesEveryOverloadOf(String method) {
    for (MethodPattern pattern : methods) {
      if (pattern.matchesEveryOverloadOf(method)) {
        return true;
      }
    }
    return false;
  }

  /** Whether the class itself declares one of the methods, or may. */
  boolean mayBeIn(Class<?> type) {
    try {
      for (Method method : type.getDeclaredMethods()) {
        if (names(method.getName(), Type.getMethodDescriptor(method))) {
          return true;
        }
      }
      return false;
    } catch (LinkageError namesAnAbsentType) {
      return true;
    }
  }
}
