package faultd.matching;

/** What a matcher's value must be like, from its start to its end. */
interface TextPattern {
  boolean matches(String text);
}
