package io.lettuce.core;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** Lettuce, whose connections override the hooked method and call it. */
class RedisChannelHandler {
  protected RedisCommand dispatch(RedisCommand command) {
    return command;
  }

  static String send(String type, String key) {
    new StatefulConnection().dispatch(new RedisCommand(type, key));
    return "ok";
  }

  static final class StatefulConnection extends RedisChannelHandler {
    @Override
    public RedisCommand dispatch(RedisCommand command) {
      return super.dispatch(command);
    }
  }

  interface ProtocolKeyword {
    byte[] getBytes();
  }

  interface CommandArgs {
    ByteBuffer getFirstEncodedKey();
  }

  static final class RedisCommand {
    private final String type;
    private final String key;

    RedisCommand(String type, String key) {
      this.type = type;
      this.key = key;
    }

    public ProtocolKeyword getType() {
      return () -> type.getBytes(StandardCharsets.UTF_8);
    }

    public CommandArgs getArgs() {
      return () -> StandardCharsets.UTF_8.encode(key);
    }
  }
}
