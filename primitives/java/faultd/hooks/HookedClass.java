package faultd.hooks;

import faultd.engine.Refusal;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Hooks those methods of one class that the rows name, and that can take the action. */
final class HookedClass extends ClassVisitor implements Opcodes {
  private final List<Row> rows;
  private final ClassLoader loader;
  private final Sites sites;
  private final Action action;
  private final int faultNumber;

  private String className;
  private boolean hasFrames;
  private boolean checksExceptions = true;
  private boolean isChanged;

  HookedClass(ClassVisitor next, List<Row> rows, ClassLoader loader, Sites sites, Action action,
      int faultNumber) {
    super(ASM9, next);
    this.rows = rows;
    this.loader = loader;
    this.sites = sites;
    this.action = action;
    this.faultNumber = faultNumber;
  }

  boolean isChanged() {
    return isChanged;
  }

  @Override
  public void visit(
      int version, int access, String name, String signature, String parent, String[] interfaces) {
    className = name.replace('/', '.');
    hasFrames = (version & 0xffff) >= V1_6;
    super.visit(version, access, name, signature, parent, interfaces);
  }

  @Override
  public void visitSource(String file, String debug) {
    // Kotlin, Scala, Groovy and Clojure let any method throw anything.
    checksExceptions = file == null || !file.matches(".*\\.(kt|scala|groovy|clj)");
    super.visitSource(file, debug);
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] exceptions) {
    MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
    Row row = rowFor(name, descriptor);
    if (row == null || (access & ACC_ABSTRACT) != 0) {
      return next;
    }
    // A bridge only calls the real method. With other parameters, that may not be named.
    if ((access & ACC_BRIDGE) != 0 && row.namesEveryOverloadOf(name)) {
      return next;
    }
    Site site = new Site(row, loader, className, name, descriptor, declared(exceptions));
    try {
      if ((access & ACC_NATIVE) != 0) {
        throw new Refusal("is native, and has no code to rewrite; name a method that calls it");
      }
      if (!row.remembers) {
        action.checkReturn(site);
      }
      int number = sites.add(site);
      isChanged = true;
      boolean isStatic = (access & ACC_STATIC) != 0;
      HookedMethod.Result result = row.remembers ? HookedMethod.Result.AT_END : action.result();
      return new HookedMethod(next, site, result, isStatic, hasFrames, faultNumber, number);
    } catch (Refusal refusal) {
      sites.skip(site + " " + refusal.getMessage());
      return next;
    }
  }

  private Row rowFor(String name, String descriptor) {
    for (Row row : rows) {
      if (row.names(name, descriptor)) {
        return row;
      }
    }
    return null;
  }

  private List<String> declared(String[] exceptions) {
    if (exceptions == null) {
      return checksExceptions ? new ArrayList<>() : null;
    }
    List<String> names = new ArrayList<>();
    for (String exception : exceptions) {
      names.add(exception.replace('/', '.'));
    }
    return names;
  }
}
