#pragma once

// What the bridge needs of the operating system, without the C++ runtime.

#include <pthread.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace clrtap::bridge {

using Nanos = std::int64_t;
constexpr Nanos millisecond = 1'000'000;
constexpr Nanos second = 1000 * millisecond;

/// The app's own monotonic clock.
Nanos now();
void sleep_for(Nanos duration);

/// Waits while `word` is zero. True if the wait was ended by a wake-up or by another value.
bool futex_wait(const void* word, Nanos timeout);
void futex_wake(const void* word);

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_{number} {}
  Descriptor(Descriptor&& other) noexcept : number_{std::exchange(other.number_, -1)} {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  [[nodiscard]] int get() const { return number_; }

 private:
  int number_;
};

/// Never blocks on a pipe, follows no link in the last part of `path`, and is closed on exec.
Descriptor open_file(const char* path, int flags, unsigned mode = 0);

/// Puts the start of a file in `text`, with a terminator. False if there is nothing to read.
bool read_text(const char* path, std::span<char> text);

std::size_t page_size();

/// The first page of a file, mapped shared and read-only.
class MappedPage {
 public:
  MappedPage() = default;
  explicit MappedPage(const Descriptor& file);
  MappedPage(MappedPage&& other) noexcept : address_{std::exchange(other.address_, nullptr)} {}
  MappedPage& operator=(MappedPage&& other) noexcept {
    std::swap(address_, other.address_);
    return *this;
  }
  ~MappedPage();

  explicit operator bool() const { return address_ != nullptr; }
  [[nodiscard]] char* get() const { return address_; }

 private:
  char* address_ = nullptr;
};

using ThreadName = std::array<char, 16>;
ThreadName thread_name();
void set_thread_name(const ThreadName& name);

/// A thread that takes none of the app's signals. The destructor waits for its end.
class Thread {
 public:
  /// Runs `task.run()`. The system may refuse the thread, so test the result.
  template <class Task>
  explicit Thread(Task& task) {
    start(
        [](void* argument) -> void* {
          static_cast<Task*>(argument)->run();
          return nullptr;
        },
        &task);
  }
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;
  ~Thread() { join(); }

  explicit operator bool() const { return is_joinable_; }
  void join();
  void detach();

 private:
  void start(void* (*function)(void*), void* argument);

  pthread_t handle_{};
  bool is_joinable_ = false;
};

/// A flag that is set once, and that other threads can wait for.
class Latch {
 public:
  void set();
  [[nodiscard]] bool is_set() const { return __atomic_load_n(&word_, __ATOMIC_ACQUIRE) != 0; }
  /// Returns is_set().
  bool wait(Nanos timeout) const;

 private:
  std::int32_t word_ = 0;
};

}  // namespace clrtap::bridge
