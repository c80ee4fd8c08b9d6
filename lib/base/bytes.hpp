#pragma once

#include <cstring>
#include <stdexcept>

namespace clrtap {

/// Input that does not follow its format, or is past a stated limit.
class BadData : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Reads a value in host byte order. The caller has checked the bounds.
template <class T>
T load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(value));
  return value;
}

}  // namespace clrtap
