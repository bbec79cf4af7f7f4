package lab;

/** What a fault may name in place of the classes that implement it. */
interface Priced {
  int total(int count);
}
