#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "sources/ctf/types.hpp"

namespace clrtap::ctf {

/// One of TSDL's top-level blocks: trace, env, clock, stream or event.
struct Block {
  std::string keyword;
  std::map<std::string, std::string, std::less<>> values;
  std::map<std::string, Struct, std::less<>> structs;

  /// Throws BadData if the value is missing or is not a number.
  [[nodiscard]] std::uint64_t number(std::string_view name) const;
  /// Empty if missing.
  [[nodiscard]] std::string text(std::string_view name) const;
  /// Without fields if missing.
  [[nodiscard]] Struct structure(std::string_view name) const;
};

/// Parses CTF 1.8's metadata language, as LTTng-UST writes it, in pieces cut anywhere.
class TsdlParser {
 public:
  /// LTTng nests four deep, and its longest statement is a few kilobytes.
  static constexpr int max_nesting = 16;
  static constexpr std::size_t max_statement_size = std::size_t{256} * 1024;
  static constexpr std::size_t max_struct_fields = 256;

  /// Returns the blocks that `text` completes. Throws BadData.
  std::vector<Block> append(std::string_view text);

  /// Forgets a statement that has begun but not ended. Returns whether there was one.
  bool drop_unfinished();

  /// What earlier statements have named.
  struct Scope {
    std::map<std::string, Type, std::less<>> aliases;
    std::map<std::string, Struct, std::less<>> structs;
  };

 private:
  /// True if `character` ends a top-level statement.
  bool scan(char character);

  enum class Inside : std::uint8_t { code, string, escape, comment, line_comment };
  std::string statement_;
  Inside inside_ = Inside::code;
  char previous_ = 0;
  int depth_ = 0;
  Scope scope_;
};

}  // namespace clrtap::ctf
