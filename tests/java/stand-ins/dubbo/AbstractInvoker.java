package org.apache.dubbo.rpc.protocol;

import java.util.Collections;
import java.util.Map;

/** The consumer of Dubbo 2.7, whose URL has no getter for the version. */
abstract class AbstractInvoker {
  private String version;

  public URL getUrl() {
    return new URL(version);
  }

  public Object invoke(Invocation invocation) {
    return "ok";
  }

  static Object call(String method, String version) {
    AbstractInvoker invoker = new AbstractInvoker() {};
    invoker.version = version;
    return invoker.invoke(() -> method);
  }

  interface Invocation {
    String getMethodName();
  }

  static final class URL {
    private final String version;

    URL(String version) {
      this.version = version;
    }

    public String getServiceInterface() {
      return "shop.Cart";
    }

    public Map<String, String> getParameters() {
      return Collections.singletonMap("version", version);
    }
  }
}
