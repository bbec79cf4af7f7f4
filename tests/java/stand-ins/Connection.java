package redis.clients.jedis;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Iterator;

/** The two ways in which Jedis sends a command: that of version 3, and that of later ones. */
final class Connection {
  public void sendCommand(ProtocolCommand command, byte[]... arguments) {}

  public void sendCommand(CommandArguments arguments) {}

  public int getPort() {
    return 6379;
  }

  static String sendOld(String command, String key) {
    new Connection().sendCommand(raw(command), raw(key).getRaw());
    return "ok";
  }

  static String send(String command, String key) {
    new Connection().sendCommand(new CommandArguments(raw(command), raw(key)));
    return "ok";
  }

  private static ProtocolCommand raw(String text) {
    return () -> text.getBytes(StandardCharsets.UTF_8);
  }

  interface ProtocolCommand {
    byte[] getRaw();
  }

  static final class CommandArguments implements Iterable<ProtocolCommand> {
    private final ProtocolCommand[] all;

    CommandArguments(ProtocolCommand... all) {
      this.all = all;
    }

    public ProtocolCommand getCommand() {
      return all[0];
    }

    @Override
    public Iterator<ProtocolCommand> iterator() {
      return Arrays.asList(all).iterator();
    }
  }
}
