#pragma once

#include <string>
#include <string_view>

namespace clrtap::collectors {

/// A type's name as a valid label value, or "unknown" if the name is empty.
std::string type_label(std::string_view type_name);

/// "Shop.Cart::Add" for "void [Shop] Shop.Cart::Add(int32)". Overloads share a label.
std::string method_label(std::string_view signature);

}  // namespace clrtap::collectors
