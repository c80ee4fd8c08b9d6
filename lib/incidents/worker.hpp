#pragma once

namespace clrtap::incidents {

/// The main function of a worker process, which JobQueue starts. Returns the exit status.
int run_worker();

}  // namespace clrtap::incidents
