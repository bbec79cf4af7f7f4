// `meter read FILE`, `meter clock` or `meter compute`: prints the microseconds that one takes.

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <ctime>

// The benchmark puts a fault on each, and never calls them. The first shares a page with the code
// that is measured, and the second has one of its own.
extern "C" __attribute__((noinline, used)) int nearby(int number) {
  return number + 1;
}

extern "C" __attribute__((noinline, used, section("far"), aligned(4096))) int far_off(int number) {
  return number + 2;
}

// By the system call, which neither a fault nor libfaketime changes.
static double now() {
  timespec time = {};
  syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &time);
  return static_cast<double>(time.tv_sec) * 1e6 + static_cast<double>(time.tv_nsec) / 1e3;
}

template <typename Step> static void measure(Step step) {
  const int batch = 200;
  const double microseconds = 4e5;
  for (int warming = 0; warming < batch; warming++)
    step();
  double start = now();
  double steps = 0;
  while (now() - start < microseconds) {
    for (int index = 0; index < batch; index++)
      step();
    steps += batch;
  }
  std::printf("%f\n", (now() - start) / steps);
}

int main(int count, char **arguments) {
  if (count == 3 && std::strcmp(arguments[1], "read") == 0) {
    static char page[4096];
    int file = open(arguments[2], O_RDONLY);
    if (pread(file, page, sizeof(page), 0) != sizeof(page))
      return 1;
    measure([file] { return pread(file, page, sizeof(page), 0); });
  } else if (count == 2 && std::strcmp(arguments[1], "clock") == 0) {
    timespec time = {};
    measure([&time] { return clock_gettime(CLOCK_REALTIME, &time); });
  } else if (count == 2 && std::strcmp(arguments[1], "compute") == 0) {
    static volatile unsigned sum;
    measure([] {
      for (unsigned term = 0; term < 1000; term++)
        sum = sum + term;
    });
  } else {
    // A fault needs a running process to find the function in.
    pause();
  }
  return 0;
}
