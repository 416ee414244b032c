#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

struct evp_pkey_st;

namespace throng::proto {

// With the other headers of a call, this passes HAProxy's limit of 16 kB.
inline constexpr size_t kLongestToken = 8192;

enum class Role : uint8_t { kAdmin, kAuthority, kPlayer, kViewer };

absl::StatusOr<Role> RoleNamed(std::string_view name);
const char* NameOf(Role role);

// From `first` to `last`, both included.
struct IdRange {
  // "7" or "100-199".
  static absl::StatusOr<IdRange> Parse(std::string_view text);

  uint64_t first;
  uint64_t last;
};

// What a bearer token says. docs/security.md has them as JSON.
struct Claims {
  Role role = Role::kViewer;
  absl::Time expiry;
  std::string subject;
  std::vector<std::string> worlds;  // Names, or prefixes that end in *.

  // For a player.
  std::vector<IdRange> agents;
  std::optional<double> max_speed;
  std::optional<double> radius;
  uint32_t team = 0;
  bool fog = false;               // It sees what its team sees, and nothing else.
  uint32_t sight_blocked_by = 0;  // With that: the layers of the obstacles that block sight.
};

struct TokenKey {
  // A shared secret for HS256, without the white space round it. Errors name `source`, never the
  // secret.
  static absl::StatusOr<TokenKey> Secret(std::string_view bytes, const std::string& source);
  // A PEM public key for RS256, ES256, ES384 or ES512, with which a server can check tokens but not
  // make them.
  static absl::StatusOr<TokenKey> Public(std::string_view pem, const std::string& source);

  std::string bytes;  // Of a secret.
  std::shared_ptr<evp_pkey_st> public_key;
  std::string algorithm = "HS256";
};

// From a file, or failing that from THRONG_TOKEN_SECRET. Empty if there is neither.
absl::StatusOr<std::optional<TokenKey>> LoadSecret(const std::string& path);

absl::StatusOr<std::string> MintToken(const Claims& claims, const TokenKey& secret);

// UNAUTHENTICATED unless one of the keys signed it and it holds at `now`.
absl::StatusOr<Claims> VerifyToken(const std::string& token, std::span<const TokenKey> keys,
                                   absl::Time now);

absl::Status CheckExpiry(const Claims& claims, absl::Time now);

}  // namespace throng::proto
