#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "commands.h"
#include "throng/proto/errors.h"
#include "throng/proto/files.h"

namespace throng::ctl {
namespace {

// Each call gets a new one, and a stream that outlasts its own opens again.
constexpr absl::Duration kOwnTokenLife = absl::Hours(1);

absl::Status ReadInto(const std::string& path, std::string& text) {
  if (path.empty()) return absl::OkStatus();
  const absl::StatusOr<std::string> read = proto::ReadTextFile(path);
  if (!read.ok()) return absl::InvalidArgumentError(read.status().message());
  text = std::string(absl::StripAsciiWhitespace(*read));
  return absl::OkStatus();
}

// A server takes a list of files while its secret is being changed, and may share its environment
// with this program. It accepts any of them.
absl::StatusOr<std::optional<proto::TokenKey>> FirstSecret(const std::string& paths) {
  return proto::LoadSecret(paths.substr(0, paths.find(',')));
}

absl::StatusOr<std::function<std::string()>> TokenSource(const AccessOptions& options) {
  if (!options.token_file.empty()) {
    std::string first;
    THRONG_RETURN_IF_ERROR(ReadInto(options.token_file, first));
    // Read anew each time, so that whoever renews the file need not restart this.
    return [first, path = options.token_file] {
      std::string token = first;
      ReadInto(path, token).IgnoreError();
      return token;
    };
  }
  if (const char* given = std::getenv("THRONG_TOKEN")) {
    return [token = std::string(absl::StripAsciiWhitespace(given))] { return token; };
  }
  const absl::StatusOr<std::optional<proto::TokenKey>> secret =
      FirstSecret(options.token_secret_file);
  if (!secret.ok()) return absl::InvalidArgumentError(secret.status().message());
  if (!secret->has_value()) return std::function<std::string()>();
  return [key = **secret] {
    return proto::MintToken({.role = proto::Role::kAdmin, .expiry = absl::Now() + kOwnTokenLife},
                            key)
        .value_or("");
  };
}

}  // namespace

absl::StatusOr<client::ClientOptions> ClientOptionsFor(const AccessOptions& options) {
  client::ClientOptions result;
  if (options.tls_cert.empty() != options.tls_key.empty())
    return absl::InvalidArgumentError("--tls-cert and --tls-key go together");
  if (options.tls || !options.tls_ca.empty() || !options.tls_cert.empty()) {
    client::Tls& tls = result.tls.emplace();
    THRONG_RETURN_IF_ERROR(ReadInto(options.tls_ca, tls.authority));
    THRONG_RETURN_IF_ERROR(ReadInto(options.tls_cert, tls.certificate));
    THRONG_RETURN_IF_ERROR(ReadInto(options.tls_key, tls.key));
  }
  const absl::StatusOr<std::function<std::string()>> token = TokenSource(options);
  THRONG_RETURN_IF_ERROR(token.status());
  result.token = *token;
  return result;
}

absl::Status PrintToken(const TokenOptions& options, const std::string& secret_file) {
  const absl::StatusOr<std::optional<proto::TokenKey>> secret = FirstSecret(secret_file);
  if (!secret.ok()) return absl::InvalidArgumentError(secret.status().message());
  if (!secret->has_value())
    return absl::InvalidArgumentError("give --token-secret-file, or set THRONG_TOKEN_SECRET");
  const absl::StatusOr<proto::Role> role = proto::RoleNamed(options.role);
  THRONG_RETURN_IF_ERROR(role.status());
  proto::Claims claims = options.claims;
  claims.role = *role;
  claims.expiry = absl::Now() + absl::Seconds(options.seconds);
  for (const std::string& text : options.agents) {
    const absl::StatusOr<proto::IdRange> range = proto::IdRange::Parse(text);
    THRONG_RETURN_IF_ERROR(range.status());
    claims.agents.push_back(*range);
  }
  const absl::StatusOr<std::string> token = proto::MintToken(claims, **secret);
  if (token.ok()) absl::PrintF("%s\n", *token);
  return token.status();
}

}  // namespace throng::ctl
