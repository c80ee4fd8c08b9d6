#include "bridge/system.hpp"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <csignal>
#include <ctime>

namespace clrtap::bridge {
namespace {

/// Enough for dlopen. Only the few pages that a thread touches take memory.
constexpr std::size_t stack_size = std::size_t{256} * 1024;

timespec to_timespec(Nanos duration) {
  return {.tv_sec = duration / second, .tv_nsec = duration % second};
}

}  // namespace

Nanos now() {
  timespec time{};
  ::clock_gettime(CLOCK_MONOTONIC, &time);
  return (time.tv_sec * second) + time.tv_nsec;
}

void sleep_for(Nanos duration) {
  // An absolute deadline also passes while the app is paused.
  const timespec deadline = to_timespec(now() + duration);
  while (::clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, nullptr) == EINTR) {
  }
}

bool futex_wait(const void* word, Nanos timeout) {
  const timespec limit = to_timespec(timeout);
  if (::syscall(SYS_futex, word, FUTEX_WAIT, 0, &limit) == 0 || errno == EAGAIN) {
    return true;
  }
  if (errno != ETIMEDOUT) {
    sleep_for(timeout);  // The word has no memory behind it.
  }
  return false;
}

void futex_wake(const void* word) { ::syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX); }

Descriptor::~Descriptor() {
  if (number_ >= 0) {
    const int error = errno;
    ::close(number_);
    errno = error;
  }
}

Descriptor open_file(const char* path, int flags, unsigned mode) {
  return Descriptor{::open(path, flags | O_NONBLOCK | O_NOFOLLOW | O_NOCTTY | O_CLOEXEC, mode)};
}

bool read_text(const char* path, std::span<char> text) {
  const Descriptor file = open_file(path, O_RDONLY);
  const ssize_t size = file ? ::read(file.get(), text.data(), text.size() - 1) : 0;
  text[size > 0 ? static_cast<std::size_t>(size) : 0] = 0;
  return size > 0;
}

std::size_t page_size() { return static_cast<std::size_t>(::sysconf(_SC_PAGESIZE)); }

MappedPage::MappedPage(const Descriptor& file) {
  void* address = ::mmap(nullptr, page_size(), PROT_READ, MAP_SHARED, file.get(), 0);
  address_ = address == MAP_FAILED ? nullptr : static_cast<char*>(address);
}

MappedPage::~MappedPage() {
  if (address_ != nullptr) {
    ::munmap(address_, page_size());
  }
}

ThreadName thread_name() {
  ThreadName name{};
  ::prctl(PR_GET_NAME, name.data());
  return name;
}

void set_thread_name(const ThreadName& name) { ::prctl(PR_SET_NAME, name.data()); }

void Thread::start(void* (*function)(void*), void* argument) {
  // A new thread inherits the signal mask of its creator.
  sigset_t all;
  sigset_t previous;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &previous);
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstacksize(&attributes, stack_size);
  int error = ::pthread_create(&handle_, &attributes, function, argument);
  if (error == EINVAL) {  // The app's thread-local variables need more than that stack.
    error = ::pthread_create(&handle_, nullptr, function, argument);
  }
  is_joinable_ = error == 0;
  ::pthread_attr_destroy(&attributes);
  ::pthread_sigmask(SIG_SETMASK, &previous, nullptr);
}

void Thread::join() {
  if (std::exchange(is_joinable_, false)) {
    ::pthread_join(handle_, nullptr);
  }
}

void Thread::detach() {
  if (std::exchange(is_joinable_, false)) {
    ::pthread_detach(handle_);
  }
}

void Latch::set() {
  __atomic_store_n(&word_, 1, __ATOMIC_RELEASE);
  futex_wake(&word_);
}

bool Latch::wait(Nanos timeout) const {
  if (!is_set()) {
    futex_wait(&word_, timeout);
  }
  return is_set();
}

}  // namespace clrtap::bridge
