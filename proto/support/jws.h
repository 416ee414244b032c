#pragma once

// JSON Web Signatures in their compact form, over OpenSSL. The JWT libraries that Debian has refuse
// valid headers and whole numbers from 2^63, and pass over `crit`.

#include <span>
#include <string>

#include "throng/proto/token.h"

namespace throng::proto {

// With HS256.
std::string Sign(const std::string& payload, const TokenKey& secret);

// The payload, if one of the keys signed it. Errors say what else is wrong with the token.
absl::StatusOr<std::string> VerifiedPayload(const std::string& token,
                                            std::span<const TokenKey> keys);

}  // namespace throng::proto
