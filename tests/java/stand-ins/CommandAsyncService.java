package org.redisson.command;

import java.util.Arrays;
import java.util.List;

/** Redisson's commands, and its cached scripts. */
final class CommandAsyncService {
  public Object async(boolean isReadOnly, NodeSource source, Codec codec, RedisCommand command,
      Object[] parameters, boolean ignoresRedirect, boolean hasNoRetry) {
    return "ok";
  }

  public Object evalAsync(NodeSource source, boolean isReadOnly, Codec codec, RedisCommand command,
      String script, List<Object> keys, boolean hasNoRetry, Object... parameters) {
    return "ok";
  }

  static Object send(String name, String key) {
    Object[] parameters = {key};
    return new CommandAsyncService().async(true, null, null, () -> name, parameters, false, false);
  }

  static Object eval(String key) {
    List<Object> keys = Arrays.asList("first", key);
    return new CommandAsyncService().evalAsync(null, true, null, () -> "EVAL", "", keys, false);
  }

  interface NodeSource {}

  interface Codec {}

  interface RedisCommand {
    String getName();
  }
}
