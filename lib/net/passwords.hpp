#pragma once

#include <map>
#include <string>
#include <string_view>

namespace clrtap::net {

/// Whether an Authorization header has the name and password of one of the users. It takes about 70
/// ms at bcrypt's usual cost, even for an unknown user, so it must not run on the event loop.
bool is_authorized(std::string_view header, const std::map<std::string, std::string>& hashes);

/// The value of the Authorization header that a client sends for "USER:PASSWORD".
std::string authorization_header(std::string_view login);

/// A hash by which to remember an accepted header without keeping the password.
std::string credentials_digest(std::string_view header);

}  // namespace clrtap::net
