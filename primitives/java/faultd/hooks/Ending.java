package faultd.hooks;

/** How a faulted call ends: it returns this, or throws. */
interface Ending {
  Object end() throws Throwable;
}
