#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clrtap {

/// A name from an app is truncated to this many bytes. A Graphite node becomes a file name, which
/// must fit in 255 bytes.
constexpr std::size_t max_name_size = 200;

/// Valid UTF-8 of at most `max_name_size` bytes: one bad byte in a label fails a whole scrape.
std::string clean_name(std::string_view bytes);

/// Valid UTF-8 with each control character replaced by `?`, for logs and terminals.
std::string printable(std::string_view bytes);

/// `bytes` holds UTF-16 in host byte order, at any alignment.
void assign_utf8_from_utf16(std::string& text, std::string_view bytes);

/// The null-terminated list that exec and spawn take. It points into `words`.
std::vector<char*> argument_vector(std::vector<std::string>& words);

/// A human-readable size in decimal units: "0.5 kB", "12.3 MB", "1.0 GB".
std::string size_text(double bytes);

/// `name` as one part of a Graphite path or a file name: never empty, and only letters, digits, `_`
/// and `-`.
std::string path_safe(std::string_view name);

}  // namespace clrtap
