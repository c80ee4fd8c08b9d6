#pragma once

#include "config/schema.hpp"
#include "process/rules.hpp"

namespace clrtap::config {

/// The keys under `match`, which write into `match`.
Schema match_schema(process::Match& match);

process::Rule parse_rule(const Value& value);

}  // namespace clrtap::config
