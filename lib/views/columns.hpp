#pragma once

#include <array>
#include <string_view>

namespace clrtap::views {

/// A column of the table that the page and `clrtap top` both show.
struct Column {
  std::string_view key;  // The key of the Figure to show.
  std::string_view title;
  std::string_view unit;  // One that assets/format.js knows.
  /// A terminal shows each column in one unit, so that rows compare and scripts can read them.
  std::string_view heading;
  double scale = 1;
  int decimals = 1;
  double high = 0;  // Values from this one up are highlighted. Zero turns that off.
  std::string_view help;
};

constexpr auto columns = std::to_array<Column>({
    {"paused", "Paused", "ratio", "PAUSED%", 100, 1, 0.1, "Share of time stopped by the GC"},
    {"p99", "p99 pause", "seconds", "P99_MS", 1e3, 1, 0.5, "99th percentile of GC pauses"},
    {"longest", "Longest", "seconds", "MAX_MS", 1e3, 1, 0.5, "Longest GC pause"},
    {"gcs", "GCs", "per_second", "GC/S", 1, 1, 0, "Collections of any generation"},
    {"gen2", "Gen2", "per_second", "GEN2/S", 1, 2, 2, "Full collections"},
    {"alloc", "Allocation", "bytes_per_second", "ALLOC_MB/S", 1e-6, 1, 0, "Bytes allocated"},
    {"heap", "Heap", "bytes", "HEAP_MB", 1e-6, 1, 0, "Size after the last collection"},
    {"exceptions", "Exceptions", "per_second", "EXC/S", 1, 1, 100, "Exceptions, with rethrows"},
    {"contention", "Lock waits", "per_second", "LOCKS/S", 1, 1, 100, "Waits for a contended lock"},
    {"cpu", "CPU", "ratio", "CPU%", 100, 1, 0, "100% is one core"},
    {"memory", "Memory", "bytes", "RSS_MB", 1e-6, 0, 0, "Resident memory"},
});

}  // namespace clrtap::views
