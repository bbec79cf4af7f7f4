// `shop PORT`: a multi-threaded server, for the faults on functions, calls and the clock.

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <semaphore.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include <cerrno>
#include <csignal>
#include <ctime>

#include "serve.h"

// The compiler may neither copy such a function nor assume what it does.
#ifdef __clang__
#define WHOLE __attribute__((noinline))
#else
#define WHOLE __attribute__((noipa))
#endif

namespace shop {

int discount = 0;

struct Cart {
  int price = 10;
  int total(int items) const;
};

WHOLE int Cart::total(int items) const {
  int sum = items * price;
  return sum - discount; // The tests find this line: LAST_STEP.
}

WHOLE std::string receipt(int items) {
  return std::to_string(items) + " items";
}

__attribute__((always_inline)) inline int tax(int sum) {
  return sum / 5;
}

} // namespace shop

// The seconds of each way to read the wall clock, of the monotonic clock, and of the system call.
static std::string times() {
  timespec precise = {}, coarse = {}, monotonic = {}, raw = {};
  timeval old = {};
  struct timezone zone = {};
  clock_gettime(CLOCK_REALTIME, &precise);
  clock_gettime(CLOCK_REALTIME_COARSE, &coarse);
  gettimeofday(&old, &zone);
  clock_gettime(CLOCK_MONOTONIC, &monotonic);
  syscall(SYS_clock_gettime, CLOCK_REALTIME, &raw);
  std::ostringstream all;
  all << precise.tv_sec << ' ' << coarse.tv_sec << ' ' << old.tv_sec << ' ' << time(nullptr) << ' '
      << monotonic.tv_sec << ' ' << raw.tv_sec;
  return all.str();
}

// The errno of each of that many calls of getsid, or 0.
static std::string calls(int count) {
  std::string results;
  for (int call = 0; call < count; call++)
    results += std::to_string(getsid(0) < 0 ? errno : 0) + ' ';
  return results;
}

// Gives this thread a filter with that verdict on any call that the kernel does not know.
static void filter_unknown_calls(unsigned verdict) {
  const unsigned past_the_last = 1000;
  sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, past_the_last, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, verdict),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  sock_fprog program = {sizeof(steps) / sizeof(steps[0]), steps};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
    std::abort();
}

static void wait_for(int seconds) {
  sem_t never;
  sem_init(&never, 0, 0);
  timespec until = {};
  clock_gettime(CLOCK_REALTIME, &until);
  until.tv_sec += seconds;
  sem_timedwait(&never, &until);
}

// As the workers of many servers do. It reports whether a total was ever wrong.
static std::string total_with_signals_blocked(int seconds) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, nullptr);
  bool was_wrong = false;
  for (int round = 0; round < 10 * seconds; round++) {
    was_wrong |= shop::Cart().total(1) != 10;
    usleep(100000);
  }
  pthread_sigmask(SIG_SETMASK, nullptr, &all);
  return std::string(was_wrong ? "wrong" : "right") +
         (sigismember(&all, SIGWINCH) ? " blocked" : " unblocked");
}

// Sets a byte of its header's padding, which nothing reads.
static std::string change_vdso() {
  auto *header = reinterpret_cast<Elf64_Ehdr *>(getauxval(AT_SYSINFO_EHDR));
  const std::size_t both_pages = 8192;
  if (mprotect(header, both_pages, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
    return "refused";
  header->e_ident[EI_PAD] = 1;
  return "changed";
}

static std::string answer(const std::string &order, std::istream &arguments) {
  int number = 0;
  arguments >> number;
  if (order == "total")
    return std::to_string(shop::Cart().total(number));
  if (order == "deaf-total")
    return total_with_signals_blocked(number);
  if (order == "receipt")
    return shop::receipt(shop::tax(number));
  if (order == "group")
    return std::to_string(getpgrp());
  if (order == "times")
    return times();
  if (order == "change-vdso")
    return change_vdso();
  if (order == "wait")
    wait_for(number);
  if (order == "strict-calls")
    filter_unknown_calls(SECCOMP_RET_KILL_PROCESS);
  if (order == "filtered-calls")
    filter_unknown_calls(SECCOMP_RET_ERRNO | EPERM);
  return calls(order == "wait" ? 0 : number);
}

int main(int count, char **arguments) {
  if (count == 2)
    serve(arguments[1], answer);
  return 2;
}
