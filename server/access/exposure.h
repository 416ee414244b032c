#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "throng/proto/token.h"

namespace throng::server {

// Paths of files, so that no secret is on a command line.
struct CredentialFiles {
  std::string tls_cert;
  std::string tls_key;
  std::string tls_client_ca;
  std::vector<std::string> token_secrets;
  std::vector<std::string> token_public_keys;
};

struct Credentials {
  // Also takes THRONG_TOKEN_SECRET, if no file has a secret.
  static absl::StatusOr<Credentials> Load(const CredentialFiles& files);

  // Whether a caller must prove who it is. TLS alone proves only who the server is.
  bool identify_callers() const { return !token_keys.empty() || !tls_client_ca.empty(); }

  std::string tls_cert;
  std::string tls_key;
  std::string tls_client_ca;
  std::vector<proto::TokenKey> token_keys;
};

struct ListenAddress {
  // Errors name `flag`.
  static absl::StatusOr<ListenAddress> Parse(const char* flag, const std::string& text);

  std::string host;  // As given.
  std::string name;  // That, without brackets.
  int port = 0;
  std::string numeric;   // HOST:PORT, with the first address that the host stands for.
  bool loopback = true;  // All that it stands for are.
};

}  // namespace throng::server
