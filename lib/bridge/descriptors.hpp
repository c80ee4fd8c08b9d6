#pragma once

// How many file descriptors UST needs, and how many the app has left.

namespace clrtap::bridge::descriptors {

/// What UST takes for one session: a buffer and a pipe for each possible CPU.
int for_a_session();
/// What UST takes in all, with one session. It adds sockets, and a counter for each possible CPU.
int for_connecting();

/// What must be left to the app. A small .NET app opens about this many as it starts.
constexpr int reserve = 64;

/// Whether the app could open `count` more. It opens none to find out.
bool are_free(int count);

/// A number above that of every open descriptor.
int upper_bound();

/// Raises the soft limit to the hard one, as the runtime does a moment after it loads the bridge.
void raise_limit();

/// UST 2.13 fills a table with a bit for each descriptor up to the hard limit: 128 MB under
/// the limit of 2^30 that some container runtimes set. This lowers such a limit to 2^24.
void cap_huge_limit();

}  // namespace clrtap::bridge::descriptors
