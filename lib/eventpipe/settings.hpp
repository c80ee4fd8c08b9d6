#pragma once

namespace clrtap::eventpipe {

struct Settings {};

}  // namespace clrtap::eventpipe
