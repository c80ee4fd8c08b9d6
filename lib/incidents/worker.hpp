#pragma once

namespace clrtap::incidents {

/// The whole life of a worker process: see Workers. Returns the exit status.
int work();

}  // namespace clrtap::incidents
