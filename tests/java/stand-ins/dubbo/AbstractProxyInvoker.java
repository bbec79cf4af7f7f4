package org.apache.dubbo.rpc.proxy;

/** The provider of Dubbo 3. */
final class AbstractProxyInvoker {
  private String group;

  public URL getUrl() {
    return () -> group;
  }

  public Object invoke(Invocation invocation) {
    return "ok";
  }

  static Object call(String method, String group) {
    AbstractProxyInvoker invoker = new AbstractProxyInvoker();
    invoker.group = group;
    return invoker.invoke(() -> method);
  }

  interface Invocation {
    String getMethodName();
  }

  interface URL {
    String getGroup();

    default String getApplication() {
      return "shop";
    }
  }
}
