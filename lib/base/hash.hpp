#pragma once

#include <cstdint>
#include <string_view>

namespace clrtap {

/// XXH3, whose values are the same in every release, so they may be stored and exported.
std::uint64_t stable_hash(std::string_view bytes);

}  // namespace clrtap
