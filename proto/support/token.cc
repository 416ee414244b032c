#include "throng/proto/token.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "jws.h"
#include "nlohmann/json.hpp"
#include "throng/proto/errors.h"
#include "throng/proto/files.h"

namespace throng::proto {
namespace {

using Json = nlohmann::json;

constexpr std::array kRoleNames = {"admin", "authority", "player", "viewer"};

// A backend may sign its own logins with the same key, and those must not pass here.
constexpr char kAudience[] = "throng";

// As long as the hash, which HS256 needs for its strength.
constexpr size_t kShortestSecret = 32;

// Agent.hidden_from has a bit for each.
constexpr uint32_t kHighestTeam = 63;

// The clock of whoever made a token may be ahead of this one.
constexpr absl::Duration kClockLeeway = absl::Minutes(1);

absl::Status CheckLength(const std::string& token, absl::StatusCode code) {
  if (token.size() <= kLongestToken) return absl::OkStatus();
  return {code, absl::StrFormat("the token has %d bytes, but may have at most %d: name agents by "
                                "ranges, and worlds by prefixes",
                                token.size(), kLongestToken)};
}

absl::Status Check(const Claims& claims) {
  if (claims.worlds.empty() && claims.role != Role::kAdmin) {
    return absl::InvalidArgumentError("worlds is required for any role but admin");
  }
  if (claims.role != Role::kPlayer) {
    if (claims.team == 0 && !claims.fog) return absl::OkStatus();
    return absl::InvalidArgumentError("team and fog are only for a player");
  }
  if (claims.team > kHighestTeam) {
    return absl::InvalidArgumentError(
        absl::StrFormat("team is %d, but must be at most %d", claims.team, kHighestTeam));
  }
  if (claims.fog && claims.team == 0) return absl::InvalidArgumentError("fog needs a team");
  if (claims.sight_blocked_by != 0 && !claims.fog)
    return absl::InvalidArgumentError("sight_blocked_by needs fog");
  if (claims.agents.empty()) return absl::InvalidArgumentError("agents is required for a player");
  for (const auto& [name, value] :
       {std::pair("max_speed", claims.max_speed), {"radius", claims.radius}}) {
    if (!value || !std::isfinite(*value) || *value < 0) {
      return absl::InvalidArgumentError(
          absl::StrCat(name, " is required for a player, and must be 0 or more"));
    }
  }
  return absl::OkStatus();
}

class ClaimReader {
 public:
  explicit ClaimReader(const Json& payload) : payload_(payload) {}

  absl::StatusOr<Claims> Read(absl::Time now) {
    Claims claims;
    const std::vector<std::string> audience = Texts("aud");
    Expect(std::count(audience.begin(), audience.end(), kAudience) > 0, "aud must be \"throng\"");
    Expect(Number("exp").has_value(), "exp is required");
    claims.expiry = absl::UnixEpoch() + absl::Seconds(Number("exp").value_or(0));
    Expect(now + kClockLeeway >= absl::UnixEpoch() + absl::Seconds(Number("nbf").value_or(0)),
           "nbf is still to come");
    const std::vector<std::string> role = Texts("role");
    claims.role = Take(RoleNamed(role.size() == 1 ? role[0] : ""));
    for (const std::string& subject : Texts("sub")) claims.subject = subject;
    claims.worlds = Texts("worlds");
    Expect(!claims.worlds.empty() || !payload_.contains("worlds"), "worlds is empty");
    for (const std::string& range : Texts("agents"))
      claims.agents.push_back(Take(IdRange::Parse(range)));
    claims.max_speed = Number("max_speed");
    claims.radius = Number("radius");
    if (claims.role == Role::kPlayer) claims.team = Whole("team");
    claims.fog = Flag("fog");
    claims.sight_blocked_by = Whole("sight_blocked_by");
    status_.Update(Check(claims));
    if (!status_.ok()) return status_;
    return claims;
  }

 private:
  void Expect(bool condition, absl::string_view complaint) {
    if (!condition) status_.Update(absl::InvalidArgumentError(complaint));
  }

  template <typename T>
  T Take(const absl::StatusOr<T>& value) {
    status_.Update(value.status());
    return value.value_or(T{});
  }

  std::optional<double> Number(const char* name) {
    const auto value = payload_.find(name);
    if (value == payload_.end()) return std::nullopt;
    Expect(value->is_number(), absl::StrCat(name, " must be a number"));
    return value->is_number() ? value->get<double>() : 0;
  }

  uint32_t Whole(const char* name) {
    const auto value = payload_.find(name);
    if (value == payload_.end()) return 0;
    const bool fits = value->is_number_unsigned() && value->get<uint64_t>() <= UINT32_MAX;
    Expect(fits, absl::StrCat(name, " must be a whole number of at most 32 bits"));
    return fits ? value->get<uint32_t>() : 0;
  }

  bool Flag(const char* name) {
    const auto value = payload_.find(name);
    if (value == payload_.end()) return false;
    Expect(value->is_boolean(), absl::StrCat(name, " must be true or false"));
    return *value == true;
  }

  // One string or whole number, or a list of them.
  std::vector<std::string> Texts(const char* name) {
    std::vector<std::string> texts;
    const auto value = payload_.find(name);
    if (value == payload_.end()) return texts;
    for (const Json& item : value->is_array() ? *value : Json::array({*value})) {
      Expect(item.is_string() || item.is_number_unsigned(),
             absl::StrCat(name, " must hold strings or whole numbers"));
      texts.push_back(item.is_string() ? item.get<std::string>() : item.dump());
    }
    return texts;
  }

  const Json& payload_;
  absl::Status status_;
};

}  // namespace

absl::StatusOr<Role> RoleNamed(std::string_view name) {
  const auto* found = std::find(kRoleNames.begin(), kRoleNames.end(), name);
  if (found != kRoleNames.end()) return static_cast<Role>(found - kRoleNames.begin());
  return absl::InvalidArgumentError(
      absl::StrCat("role is ", Quoted(name), ", but must be admin, authority, player or viewer"));
}

const char* NameOf(Role role) { return kRoleNames[static_cast<size_t>(role)]; }

absl::StatusOr<IdRange> IdRange::Parse(std::string_view text) {
  const size_t dash = text.find('-');
  IdRange range{};
  if (absl::SimpleAtoi(std::string(text.substr(0, dash)), &range.first) &&
      absl::SimpleAtoi(std::string(text.substr(dash + 1)), &range.last) && range.first > 0 &&
      range.first <= range.last) {
    return range;
  }
  return absl::InvalidArgumentError(
      absl::StrCat("agents has ", Quoted(text), ", which is no id or range such as 100-199"));
}

absl::StatusOr<TokenKey> TokenKey::Secret(std::string_view bytes, const std::string& source) {
  TokenKey key{std::string(absl::StripAsciiWhitespace({bytes.data(), bytes.size()}))};
  if (key.bytes.size() >= kShortestSecret) return key;
  return absl::InvalidArgumentError(
      absl::StrFormat("the secret in %s has %d bytes, but needs at least %d", source,
                      key.bytes.size(), kShortestSecret));
}

absl::StatusOr<std::optional<TokenKey>> LoadSecret(const std::string& path) {
  constexpr char kVariable[] = "THRONG_TOKEN_SECRET";
  const char* variable = std::getenv(kVariable);
  if (path.empty() && variable == nullptr) return std::nullopt;
  const absl::StatusOr<std::string> bytes =
      path.empty() ? std::string(variable) : ReadTextFile(path);
  THRONG_RETURN_IF_ERROR(bytes.status());
  absl::StatusOr<TokenKey> key = TokenKey::Secret(*bytes, path.empty() ? kVariable : path);
  THRONG_RETURN_IF_ERROR(key.status());
  return *std::move(key);
}

absl::StatusOr<std::string> MintToken(const Claims& claims, const TokenKey& secret) {
  THRONG_RETURN_IF_ERROR(Check(claims));
  Json payload = {{"aud", kAudience},
                  {"role", NameOf(claims.role)},
                  {"exp", absl::ToUnixSeconds(claims.expiry)}};
  if (!claims.subject.empty()) payload["sub"] = claims.subject;
  if (!claims.worlds.empty()) payload["worlds"] = claims.worlds;
  for (const auto [first, last] : claims.agents) {
    payload["agents"].push_back(first == last ? absl::StrCat(first)
                                              : absl::StrCat(first, "-", last));
  }
  if (claims.max_speed) payload["max_speed"] = *claims.max_speed;
  if (claims.radius) payload["radius"] = *claims.radius;
  if (claims.team != 0) payload["team"] = claims.team;
  if (claims.fog) payload["fog"] = true;
  if (claims.sight_blocked_by != 0) payload["sight_blocked_by"] = claims.sight_blocked_by;

  std::string token = Sign(payload.dump(-1, ' ', true, Json::error_handler_t::replace), secret);
  THRONG_RETURN_IF_ERROR(CheckLength(token, absl::StatusCode::kInvalidArgument));
  return token;
}

absl::StatusOr<Claims> VerifyToken(const std::string& token, std::span<const TokenKey> keys,
                                   absl::Time now) {
  THRONG_RETURN_IF_ERROR(CheckLength(token, absl::StatusCode::kUnauthenticated));
  const absl::StatusOr<std::string> text = VerifiedPayload(token, keys);
  THRONG_RETURN_IF_ERROR(text.status());
  const Json payload = Json::parse(*text, nullptr, false);
  absl::StatusOr<Claims> claims = ClaimReader(payload).Read(now);
  if (!claims.ok()) {
    return absl::UnauthenticatedError(
        absl::StrCat("the token is refused: ", claims.status().message()));
  }
  THRONG_RETURN_IF_ERROR(CheckExpiry(*claims, now));
  return claims;
}

absl::Status CheckExpiry(const Claims& claims, absl::Time now) {
  if (now < claims.expiry) return absl::OkStatus();
  return absl::UnauthenticatedError(
      absl::StrCat("the token expired at ", absl::FormatTime(claims.expiry, absl::UTCTimeZone())));
}

}  // namespace throng::proto
