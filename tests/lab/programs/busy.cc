// `busy PORT FILE`: threads that read, write, fork, read the clock and signal each other without
// pause, and that abort if anything comes out as no fault could have made it.

#include <fcntl.h>
#include <spawn.h>
#include <sys/time.h>
#include <sys/wait.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <ctime>
#include <mutex>

#include "serve.h"

namespace {

const char *file_name;
std::atomic<long> received;
// Held while a signal is sent and counted.
std::mutex sending;
long sent;

void require(bool holds) {
  if (!holds)
    std::abort();
}

} // namespace

// The fault makes it return 42.
extern "C" __attribute__((noinline)) int answer_to(volatile int *question) {
  return *question;
}

namespace {

void write_and_read() {
  static thread_local int file = -1;
  if (file < 0)
    file = open(file_name, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  char byte = 'x';
  ssize_t written = pwrite(file, &byte, 1, 0);
  require(file < 0 || written == 1 || errno == EIO);
  require(file < 0 || fdatasync(file) == 0 || errno == EIO);
  require(pread(file, &byte, 1, 0) != 1 || byte == 'x');
}

void call() {
  volatile int question = 7;
  int answer = answer_to(&question);
  require(answer == 7 || answer == 42);
  require(getsid(0) >= 0 || errno == EIO);
}

void read_clock() {
  const long nanos_in_second = 1000000000;
  const long two_hours = 7200;
  for (int reading = 0; reading < 300; reading++) {
    timespec precise = {};
    timeval old = {};
    require(clock_gettime(CLOCK_REALTIME, &precise) == 0 && gettimeofday(&old, nullptr) == 0);
    require(precise.tv_nsec >= 0 && precise.tv_nsec < nanos_in_second);
    require(labs(old.tv_sec - precise.tv_sec) < two_hours);
    require(labs(time(nullptr) - precise.tv_sec) < two_hours);
  }
}

void start_thread() {
  std::thread(call).join();
}

void expect_success(pid_t child) {
  int status = -1;
  while (waitpid(child, &status, 0) < 0)
    require(errno == EINTR);
  require(status == 0);
}

void fork_child() {
  pid_t child = fork();
  if (child == 0) {
    call();
    _exit(0);
  }
  expect_success(child);
}

void start_program() {
  char name[] = "busy";
  char order[] = "replace";
  char *arguments[] = {name, order, nullptr};
  pid_t child = 0;
  require(posix_spawn(&child, "/proc/self/exe", nullptr, nullptr, arguments, nullptr) == 0);
  expect_success(child);
  usleep(100000);
}

void block_signals_and_work() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, nullptr);
  for (int round = 0; round < 20; round++) {
    call();
    write_and_read();
    usleep(20000);
  }
}

void (*const tasks[])() = {write_and_read, call,          read_clock, start_thread,
                           fork_child,     start_program, read_clock, block_signals_and_work};
const std::size_t task_count = sizeof(tasks) / sizeof(tasks[0]);
std::atomic<long> rounds[task_count];
pthread_t threads[task_count];

// Real-time signals are queued, so each one that is sent must arrive.
[[noreturn]] void send_signals() {
  const long most_on_their_way = 32;
  for (std::size_t turn = 0;; turn++) {
    usleep(3000);
    std::lock_guard<std::mutex> held(sending);
    if (sent - received > most_on_their_way)
      continue;
    // The last thread blocks them, so its turn goes to the process as a whole.
    std::size_t index = turn % task_count;
    bool is_sent = index == task_count - 1 ? sigqueue(getpid(), SIGRTMIN, {}) == 0
                                           : pthread_sigqueue(threads[index], SIGRTMIN, {}) == 0;
    sent += is_sent ? 1 : 0;
  }
}

// The signals that were sent and received, and then each thread's rounds.
std::string progress(const std::string & /*order*/, std::istream & /*arguments*/) {
  std::lock_guard<std::mutex> held(sending);
  for (int wait = 0; wait < 1000 && received != sent; wait++)
    usleep(10000);
  std::string counts = std::to_string(sent) + ' ' + std::to_string(received);
  for (const std::atomic<long> &count : rounds)
    counts += ' ' + std::to_string(count);
  return counts;
}

} // namespace

int main(int count, char **arguments) {
  if (count == 2) {
    // A thread that is not the first begins another program, while others run.
    std::thread(pause).detach();
    std::thread([] {
      usleep(50000);
      execl("/proc/self/exe", "busy", nullptr);
    }).join();
    return 1;
  }
  if (count != 3) {
    read_clock();
    return 0;
  }
  file_name = arguments[2];
  struct sigaction counting = {};
  counting.sa_handler = [](int) { received++; };
  counting.sa_flags = SA_RESTART;
  sigaction(SIGRTMIN, &counting, nullptr);
  for (std::size_t index = 0; index < task_count; index++) {
    std::thread thread([index] {
      for (;; rounds[index]++) {
        tasks[index]();
        usleep(20000);
      }
    });
    threads[index] = thread.native_handle();
    thread.detach();
  }
  std::thread(send_signals).detach();
  serve(arguments[1], progress);
}
