#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace clrtap {

/// The checkpoint's encoding: LEB128 numbers, and counted strings and containers. One class goes
/// both ways, so that a type lists its members once, in `void persist(Archive&)`.
/// Reading throws BadData on input that ends early.
class Archive {
 public:
  /// For writing.
  Archive() = default;
  /// For reading. `input` must outlive the archive.
  explicit Archive(std::string_view input) : input_{input}, reading_{true} {}

  [[nodiscard]] bool reading() const { return reading_; }
  std::string take_output() { return std::move(output_); }

  template <class... T>
  void operator()(T&... values) {
    (transfer(values), ...);
  }

 private:
  void transfer_number(std::uint64_t& value);
  void transfer(std::string& text);

  template <class T, std::size_t Size>
  void transfer(std::array<T, Size>& values) {
    for (T& value : values) {
      transfer(value);
    }
  }

  template <class T>
  void transfer(std::optional<T>& value) {
    bool present = value.has_value();
    transfer(present);
    if (present) {
      transfer(value ? *value : value.emplace(T{}));
    }
  }

  template <class First, class Second>
  void transfer(std::pair<First, Second>& pair) {
    // Only a map's key is const, and a map's own entries are never read into.
    (*this)(const_cast<std::remove_const_t<First>&>(pair.first), pair.second);
  }

  template <class T>
  void transfer(T& value) {
    if constexpr (requires { value.persist(*this); }) {
      value.persist(*this);
    } else if constexpr (std::is_same_v<T, double>) {
      auto bits = std::bit_cast<std::uint64_t>(value);
      transfer_number(bits);
      value = std::bit_cast<double>(bits);
    } else if constexpr (std::is_scalar_v<T>) {
      auto number = static_cast<std::uint64_t>(value);
      transfer_number(number);
      value = static_cast<T>(number);
    } else {
      transfer_container(value);
    }
  }

  template <class Container>
  void transfer_container(Container& container) {
    std::uint64_t count = container.size();
    transfer_number(count);
    if (!reading_) {
      for (auto& element : container) {
        transfer(element);
      }
      return;
    }
    // Grows one by one, so that a false count runs out of input and not out of memory.
    for (container.clear(); count > 0; --count) {
      if constexpr (requires { typename Container::mapped_type; }) {
        typename Container::key_type key{};
        transfer(key);
        transfer(container[key]);
      } else {
        transfer(container.emplace_back());
      }
    }
  }

  std::string output_;
  std::string_view input_;
  bool reading_ = false;
};

}  // namespace clrtap
