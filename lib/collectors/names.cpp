#include "collectors/names.hpp"

#include "base/text.hpp"

namespace clrtap::collectors {

std::string type_label(std::string_view type_name) {
  std::string label = clean_name(type_name);
  return label.empty() ? "unknown" : label;
}

std::string method_label(std::string_view signature) {
  const std::size_t scope = signature.find("::");
  if (scope != std::string_view::npos) {
    signature = signature.substr(0, signature.find('(', scope));
    // The return type may name assemblies too, so take the last "[Assembly] " before the "::".
    if (const std::size_t assembly = signature.rfind("] ", scope);
        assembly != std::string_view::npos) {
      signature.remove_prefix(assembly + 2);
    }
  }
  return type_label(signature);
}

}  // namespace clrtap::collectors
