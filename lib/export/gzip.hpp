#pragma once

#include <string>
#include <string_view>

namespace clrtap::exporters {

std::string gzip(std::string_view bytes);

}  // namespace clrtap::exporters
