#pragma once

#include <string>
#include <string_view>

namespace clrtap::net {

std::string gzip(std::string_view bytes);

}  // namespace clrtap::net
