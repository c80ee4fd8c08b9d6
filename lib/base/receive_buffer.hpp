#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

namespace clrtap {

/// Collects a byte stream so that each message lies in one piece, and can be decoded in place.
class ReceiveBuffer {
 public:
  /// Room to receive into: at least enough to complete a message of `size` bytes.
  std::span<char> space_for(std::size_t size) {
    const std::size_t wanted = std::max(size, end_ - begin_) + spare;
    if (begin_ + wanted > bytes_.size()) {
      if (begin_ > 0) {
        std::ranges::copy(data(), bytes_.begin());
      }
      end_ -= begin_;
      begin_ = 0;
      bytes_.resize(std::max(bytes_.size(), wanted));
    }
    largest_ = std::max(largest_, wanted);
    // Offer only the space that is needed: bytes read past this message may have to be moved later.
    return {bytes_.data() + end_, begin_ + wanted - end_};
  }

  void commit(std::size_t size) { end_ += size; }
  [[nodiscard]] std::string_view data() const { return {bytes_.data() + begin_, end_ - begin_}; }

  void discard(std::size_t size) {
    begin_ += size;
    if (begin_ == end_) {
      begin_ = end_ = 0;
    }
  }

  /// Frees the buffer if it is empty and less than an eighth of it was needed since the last call.
  void shrink_if_idle() {
    if (end_ == 0 && largest_ < bytes_.size() / 8) {
      std::vector<char>{}.swap(bytes_);
    }
    largest_ = 0;
  }

 private:
  static constexpr std::size_t spare = std::size_t{16} * 1024;
  std::vector<char> bytes_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t largest_ = 0;
};

}  // namespace clrtap
