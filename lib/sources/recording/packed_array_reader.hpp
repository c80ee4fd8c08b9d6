#pragma once

#include "clr/field_readers.hpp"
#include "sources/recording/fields.hpp"

namespace clrtap::recording {

/// A PackedReader over a libbabeltrace2 array. Each byte costs two calls into the library, so only
/// the bytes that the event reads are fetched.
class PackedArrayReader {
 public:
  /// `bytes` and `text` are storage that is reused from event to event.
  PackedArrayReader(const babeltrace::Member& array, const bt_field* payload,
                    std::size_t pointer_size, std::string& bytes, std::string& text)
      : array_{array},
        payload_{payload},
        pointer_size_{pointer_size},
        bytes_{bytes.assign(array.length(payload), '\0')},
        unfetched_{bytes_},
        reader_{bytes, pointer_size, text} {}

  [[nodiscard]] bool complete() const { return reader_.complete(); }
  [[nodiscard]] bool has_more(std::size_t bytes) const { return reader_.has_more(bytes); }

  template <class T>
  void operator()(std::string_view name, T& member) {
    if constexpr (std::is_same_v<T, clr::Text>) {
      fetch(unfetched_.size());
    } else {
      fetch(std::is_same_v<T, clr::Pointer> ? pointer_size_ : sizeof(T));
    }
    reader_(name, member);
  }

  void skip(std::size_t bytes, std::size_t pointers = 0) {
    pass(bytes + (pointers * pointer_size_));
    reader_.skip(bytes, pointers);
  }

  void skip_text() {
    fetch(unfetched_.size());
    reader_.skip_text();
  }

 private:
  std::span<char> pass(std::size_t size) {
    const std::span<char> passed = unfetched_.first(std::min(size, unfetched_.size()));
    unfetched_ = unfetched_.subspan(passed.size());
    return passed;
  }

  void fetch(std::size_t size) {
    const std::size_t first = bytes_.size() - unfetched_.size();
    array_.copy_bytes(payload_, first, pass(size));
  }

  const babeltrace::Member& array_;
  const bt_field* payload_;
  std::size_t pointer_size_;
  std::span<char> bytes_;
  std::span<char> unfetched_;
  clr::PackedReader reader_;
};

}  // namespace clrtap::recording
