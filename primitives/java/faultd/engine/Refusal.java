package faultd.engine;

/** Why a fault cannot work here, with the remedy. */
public final class Refusal extends Exception {
  private static final long serialVersionUID = 1;

  public Refusal(String message) {
    super(message);
  }
}
