#pragma once

#include <tao/pegtl.hpp>
#include <tao/pegtl/contrib/parse_tree.hpp>

/// The grammar of one top-level TSDL statement, from which comments have been removed. Only braces
/// recurse, and TsdlParser has already checked their depth.
namespace clrtap::ctf::grammar {

using namespace tao::pegtl;  // NOLINT(google-build-using-namespace): the grammar's vocabulary

struct Gap : star<space> {};
template <class... Rules>
struct Tokens : seq<seq<Rules, Gap>...> {};
template <class Rule>
struct Braced : Tokens<one<'{'>, star<Rule>, one<'}'>> {};

struct Name : seq<identifier, star<one<'.'>, identifier>> {};
struct Number : seq<opt<one<'-'>>, digit, star<alnum>> {};
struct Text : star<sor<seq<one<'\\'>, any>, not_one<'"'>>> {};
struct Quoted : seq<one<'"'>, Text, one<'"'>> {};
struct Value : Tokens<Name, one<'='>, sor<Number, Quoted, Name>, one<';'>> {};

struct AnyType;
struct Alias : sor<TAO_PEGTL_KEYWORD("unsigned long"), identifier> {};
struct Integer : Tokens<TAO_PEGTL_KEYWORD("integer"), Braced<Value>> {};
struct Real : Tokens<TAO_PEGTL_KEYWORD("floating_point"), Braced<Value>> {};
struct String : Tokens<TAO_PEGTL_KEYWORD("string"), opt<Braced<Value>>> {};
struct Enumerators : Braced<sor<Quoted, not_one<'{', '}', '"'>>> {};
struct Enum : Tokens<TAO_PEGTL_KEYWORD("enum"), opt<identifier>, one<':'>, sor<Integer, Alias>,
                     Enumerators> {};
struct Length : Tokens<one<'['>, sor<Number, Name>, one<']'>> {};
struct Member : Tokens<AnyType, Name, opt<Length>, one<';'>> {};
struct Body : Braced<Member> {};
struct Variant : Tokens<TAO_PEGTL_KEYWORD("variant"), one<'<'>, Name, one<'>'>, Body> {};
struct Alignment : Tokens<TAO_PEGTL_KEYWORD("align"), one<'('>, Number, one<')'>> {};
struct Structure : Tokens<TAO_PEGTL_KEYWORD("struct"), opt<Name>, opt<Body>, opt<Alignment>> {};
struct AnyType : sor<Integer, Real, String, Enum, Variant, Structure, Alias> {};

struct TypeAlias : Tokens<TAO_PEGTL_KEYWORD("typealias"), AnyType, string<':', '='>, Alias> {};
struct StructValue : Tokens<Name, string<':', '='>, Structure, one<';'>> {};
struct TopBlock : Tokens<Name, Braced<sor<Value, StructValue>>> {};
struct Statement : seq<Gap, Tokens<sor<TypeAlias, Structure, TopBlock>, one<';'>>, eof> {};

template <class Rule>
using Selector =
    parse_tree::selector<Rule, parse_tree::store_content::on<Name, Number, Text, Alias>,
                         parse_tree::remove_content::on<Value, Integer, Real, String, Enum, Length,
                                                        Member, Body, Variant, Alignment, Structure,
                                                        TypeAlias, StructValue, TopBlock>>;

}  // namespace clrtap::ctf::grammar
