#pragma once

#include "config/schema.hpp"
#include "inspect/rules.hpp"

namespace clrtap::config {

/// The keys under `match`, which write into `match`.
Schema match_schema(inspect::Match& match);

inspect::Rule parse_rule(const Value& value);

}  // namespace clrtap::config
