#pragma once

#include <string>

namespace clrtap {

struct HttpReply {
  unsigned status = 0;  // Zero if the peer did not speak HTTP, as one that wants TLS does not.
  std::string body;
};

}  // namespace clrtap
