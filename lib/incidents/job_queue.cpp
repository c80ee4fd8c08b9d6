#include "incidents/job_queue.hpp"

#include <sys/mman.h>

#include "base/bytes.hpp"

namespace clrtap::incidents {
namespace {

constexpr std::size_t max_result_size = std::size_t{256} * 1024;

/// A file in memory carries each job and result. Unlike a pipe, it never makes either side wait.
FileDescriptor memory_file(std::string_view content = {}) {
  FileDescriptor file{::memfd_create("incident", MFD_CLOEXEC)};
  if (!file || ::pwrite(file.get(), content.data(), content.size(), 0) != std::ssize(content)) {
    throw_errno("cannot make a file in memory");
  }
  return file;
}

}  // namespace

// /proc/self/exe is the running build even after an upgrade has replaced the file.
JobQueue::Running::Running(Job& job, Done on_done)
    : done{std::move(on_done)},
      output{memory_file()},
      child{{"/proc/self/exe", worker_command},
            {.input = memory_file(encode(job)).get(), .output = output.get()},
            job.time_limit()} {}

Result JobQueue::Running::result(const std::string& failure) const {
  if (!failure.empty()) {
    return {.error = "the worker process " + failure};
  }
  const std::string bytes = read_at(output.get(), 0, max_result_size);
  constexpr const char* no_answer = "the worker process gave no answer";
  try {
    Result answer{.error = no_answer};  // An answer always has this field, and so replaces it.
    decode(bytes, answer);
    return answer;
  } catch (const BadData&) {
    return {.error = no_answer};
  }
}

void JobQueue::poll() {
  running_.remove_if([](Running& worker) {
    const auto failure = worker.child.poll();
    if (failure) {
      worker.done(worker.result(*failure));
    }
    return failure.has_value();
  });
  while (!waiting_.empty() && running_.size() < max_running) {
    auto [job, done] = std::move(waiting_.front());
    waiting_.pop_front();
    try {
      running_.emplace_back(job, done);
    } catch (const std::system_error& error) {
      done({.error = error.what()});
    }
  }
}

}  // namespace clrtap::incidents
