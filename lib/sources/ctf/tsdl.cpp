#include "sources/ctf/tsdl.hpp"

#include <charconv>

#include "base/bytes.hpp"
#include "sources/ctf/tsdl_grammar.hpp"

namespace clrtap::ctf {
namespace {

using Node = tao::pegtl::parse_tree::node;
using Scope = TsdlParser::Scope;

/// LTTng defines about a dozen.
constexpr std::size_t max_named_types = 1024;

std::uint64_t to_number(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || end != text.end()) {
    throw BadData{"metadata has '" + std::string{text} + "' where a number belongs"};
  }
  return number;
}

template <class Map>
const auto& look_up(const Map& definitions, std::string_view name) {
  const auto found = definitions.find(name);
  if (found == definitions.end()) {
    throw BadData{"metadata lacks '" + std::string{name} + "'"};
  }
  return found->second;
}

std::string field_name(const Node& node) {
  const std::string_view name = node.string_view();
  return std::string{name.substr(name.starts_with('_') ? 1 : 0)};
}

Block values_of(const Node& node) {
  Block block;
  for (const auto& child : node.children) {
    if (child->is_type<grammar::Value>()) {
      block.values[child->children.at(0)->string()] = child->children.at(1)->string();
    }
  }
  return block;
}

Type number_type(Type::Kind kind, std::uint64_t bits, const Block& values) {
  const std::uint64_t default_alignment = bits % 8 == 0 ? 8 : 1;
  return {kind, bits, values.values.contains("align") ? values.number("align") : default_alignment};
}

Type type_of(const Node& given, const Scope& scope) {
  const Node& node = given.is_type<grammar::Enum>() ? *given.children.at(0) : given;
  if (node.is_type<grammar::Alias>()) {
    return look_up(scope.aliases, node.string_view());
  }
  const Block values = values_of(node);
  if (node.is_type<grammar::Integer>()) {
    return number_type(Type::Kind::integer, values.number("size"), values);
  }
  if (node.is_type<grammar::Real>()) {
    const std::uint64_t bits = values.number("exp_dig") + values.number("mant_dig");
    return number_type(Type::Kind::real, bits, values);
  }
  return {.kind = node.is_type<grammar::String>() ? Type::Kind::string : Type::Kind::compound};
}

void add_member(const Node& member, const Scope& scope, Struct& structure) {
  const Node& type = *member.children.at(0);
  const bool is_padding = type.is_type<grammar::Structure>() && !type.children.empty() &&
                          type.children[0]->is_type<grammar::Body>() &&
                          type.children[0]->children.empty();
  Field field{.name = field_name(*member.children.at(1)), .type = type_of(type, scope)};
  if (is_padding) {
    // LTTng aligns an array or sequence with an empty struct in front of it.
    const Node& last = *type.children.back();
    const bool aligned = last.is_type<grammar::Alignment>();
    field.type = {Type::Kind::integer, 8,
                  aligned ? to_number(last.children.at(0)->string_view()) : 8};
    field.array_length = 0;
  } else if (member.children.size() > 2) {
    const Node& length = *member.children[2]->children.at(0);
    if (length.is_type<grammar::Number>()) {
      field.array_length = to_number(length.string_view());
    } else {
      field.sequence_length = field_name(length);
    }
  }
  if (structure.fields.size() == TsdlParser::max_struct_fields) {
    throw BadData{"metadata has a struct with too many fields"};
  }
  structure.alignment_bits = std::max(structure.alignment_bits, field.type.alignment_bits);
  structure.fields.push_back(std::move(field));
}

Struct struct_of(const Node& node, const Scope& scope) {
  if (node.children.size() == 1 && node.children[0]->is_type<grammar::Name>()) {
    return look_up(scope.structs, node.children[0]->string_view());
  }
  Struct structure;
  for (const auto& part : node.children) {
    if (part->is_type<grammar::Name>()) {
      structure.name = part->string();
    } else if (part->is_type<grammar::Alignment>()) {
      structure.alignment_bits =
          std::max(structure.alignment_bits, to_number(part->children.at(0)->string_view()));
    } else {
      for (const auto& member : part->children) {
        add_member(*member, scope, structure);
      }
    }
  }
  return structure;
}

Block block_of(const Node& node, const Scope& scope) {
  constexpr std::size_t max_structs = 8;
  Block block = values_of(node);
  block.keyword = node.children.at(0)->string();
  std::size_t structs = 0;
  for (const auto& child : node.children) {
    if (child->is_type<grammar::StructValue>() && ++structs <= max_structs) {
      block.structs[child->children.at(0)->string()] = struct_of(*child->children.at(1), scope);
    }
  }
  return block;
}

void parse_statement(const std::string& text, Scope& scope, std::vector<Block>& blocks) {
  tao::pegtl::memory_input<tao::pegtl::tracking_mode::lazy> input{text, ""};
  const auto root = tao::pegtl::parse_tree::parse<grammar::Statement, grammar::Selector>(input);
  if (!root) {
    throw BadData{"metadata has a statement that is not TSDL: " + text.substr(0, 80)};
  }
  const Node& node = *root->children.at(0);
  if (node.is_type<grammar::TypeAlias>()) {
    const Type type = type_of(*node.children.at(0), scope);
    scope.aliases[node.children.at(1)->string()] = type;
  } else if (node.is_type<grammar::Structure>()) {
    const Struct structure = struct_of(node, scope);
    scope.structs[structure.name] = structure;
  } else {
    blocks.push_back(block_of(node, scope));
  }
  if (scope.aliases.size() + scope.structs.size() > max_named_types) {
    throw BadData{"metadata names too many types"};
  }
}

}  // namespace

std::uint64_t Block::number(std::string_view name) const {
  return to_number(look_up(values, name));
}

std::string Block::text(std::string_view name) const {
  const auto found = values.find(name);
  return found == values.end() ? std::string{} : found->second;
}

Struct Block::structure(std::string_view name) const {
  const auto found = structs.find(name);
  return found == structs.end() ? Struct{} : found->second;
}

bool TsdlParser::scan(char character) {
  const char previous = std::exchange(previous_, character);
  if (inside_ == Inside::escape) {
    inside_ = Inside::string;
  } else if (inside_ == Inside::string) {
    if (character == '\\' || character == '"') {
      inside_ = character == '"' ? Inside::code : Inside::escape;
    }
  } else if (inside_ == Inside::comment) {
    if (previous == '*' && character == '/') {
      inside_ = Inside::code;
      previous_ = 0;
    }
  } else if (inside_ == Inside::line_comment) {
    inside_ = character == '\n' ? Inside::code : inside_;
  } else if (previous == '/' && (character == '*' || character == '/')) {
    inside_ = character == '*' ? Inside::comment : Inside::line_comment;
    previous_ = 0;
  } else if (character == '"') {
    inside_ = Inside::string;
  } else if (character == '{' || character == '}') {
    depth_ += character == '{' ? 1 : -1;
    if (depth_ < 0 || depth_ > max_nesting) {
      throw BadData{"metadata has unbalanced or too deeply nested braces"};
    }
  } else {
    return character == ';' && depth_ == 0;
  }
  return false;
}

bool TsdlParser::drop_unfinished() {
  const bool had_begun =
      inside_ != Inside::code || statement_.find_first_not_of(" \t\r\n") != std::string::npos;
  statement_.clear();
  inside_ = Inside::code;
  previous_ = 0;
  depth_ = 0;
  return had_begun;
}

std::vector<Block> TsdlParser::append(std::string_view text) {
  const auto is_in_comment = [this] {
    return inside_ == Inside::comment || inside_ == Inside::line_comment;
  };
  std::vector<Block> blocks;
  for (const char character : text) {
    // Comments are dropped here, so the grammar sees just the braces that were counted.
    const bool was_comment = is_in_comment();
    const bool ends_statement = scan(character);
    if (is_in_comment() && !was_comment) {
      statement_.back() = ' ';
    } else if (!was_comment) {
      statement_.push_back(character);
    }
    if (ends_statement) {
      parse_statement(statement_, scope_, blocks);
      statement_.clear();
    } else if (statement_.size() > max_statement_size) {
      throw BadData{"metadata has a statement that is too long"};
    }
  }
  return blocks;
}

}  // namespace clrtap::ctf
