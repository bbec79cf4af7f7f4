// A 32-bit program that does nothing, and needs no 32-bit C library.

void idle(void) {
  const int pause_call = 29;
  for (;;) {
    int result = pause_call;
    __asm__ volatile("int $0x80" : "+a"(result));
  }
}
