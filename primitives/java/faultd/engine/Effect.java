package faultd.engine;

/** What one fault does to the JVM. The engine's thread calls these in order. */
public interface Effect {
  /** Does all that the application does not feel, and refuses what cannot work. */
  void prepare() throws Refusal;

  /** Starts to act. It must stop by itself when the term is over. */
  void begin();

  /** Fills in the present figures. Called often, and also when the heap is full. */
  void report(Status status);

  /** Returns once nothing of it is left. Called after the term, and again if it throws. */
  void restore() throws Exception;
}
