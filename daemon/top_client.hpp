#pragma once

#include "page/text_table.hpp"
#include "support/endpoint.hpp"

namespace clrtap::commands {

/// Asks a running daemon for its table. Throws std::runtime_error with the cause.
page::Overview fetch_overview(const Endpoint& daemon);

}  // namespace clrtap::commands
