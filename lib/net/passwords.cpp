#include "net/passwords.hpp"

#include <crypt.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <strings.h>

#include <memory>
#include <vector>

namespace clrtap::net {
namespace {

const unsigned char* unsigned_bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

/// Decodes base64 up to the first NUL, which also drops the padding's zeros. Empty for invalid
/// input.
std::string from_base64(std::string_view text) {
  std::string bytes(text.size() + 1, '\0');
  const int size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                   unsigned_bytes(text), static_cast<int>(text.size()));
  return size < 0 ? std::string{} : bytes.substr(0, bytes.find('\0'));
}

}  // namespace

bool is_authorized(std::string_view header, const std::map<std::string, std::string>& hashes) {
  constexpr std::string_view scheme = "Basic ";
  if (hashes.empty() || header.size() < scheme.size() ||
      ::strncasecmp(header.data(), scheme.data(), scheme.size()) != 0) {
    return false;
  }
  const std::string credentials = from_base64(header.substr(scheme.size()));
  const std::size_t colon = credentials.find(':');
  if (colon == std::string::npos) {
    return false;
  }
  const auto user = hashes.find(credentials.substr(0, colon));
  const std::string& hash = (user == hashes.end() ? hashes.begin() : user)->second;
  const auto scratch = std::make_unique<crypt_data>();
  const char* computed =
      ::crypt_rn(credentials.c_str() + colon + 1, hash.c_str(), scratch.get(), sizeof(crypt_data));
  return computed != nullptr && std::string_view{computed}.size() == hash.size() &&
         CRYPTO_memcmp(computed, hash.data(), hash.size()) == 0 && user != hashes.end();
}

std::string authorization_header(std::string_view login) {
  std::vector<unsigned char> base64((login.size() * 2) + 4);
  const int size =
      EVP_EncodeBlock(base64.data(), unsigned_bytes(login), static_cast<int>(login.size()));
  return "Basic " + std::string{base64.begin(), base64.begin() + size};
}

std::string credentials_digest(std::string_view header) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(unsigned_bytes(header), header.size(), reinterpret_cast<unsigned char*>(digest.data()));
  return digest;
}

}  // namespace clrtap::net
