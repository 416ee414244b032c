#include "access/exposure.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <openssl/pem.h>
#include <openssl/x509.h>

#include <memory>

#include "absl/strings/numbers.h"
#include "throng/proto/errors.h"
#include "throng/proto/files.h"

namespace throng::server {
namespace {

template <typename T>
std::unique_ptr<T, void (*)(T*)> FromPem(const std::string& pem,
                                         T* (*read)(BIO*, T**, pem_password_cb*, void*),
                                         void (*free)(T*)) {
  const std::unique_ptr<BIO, int (*)(BIO*)> in(
      BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  // Without this, a key with a passphrase would stop the server at a prompt.
  const auto no_passphrase = [](char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) {
    return -1;
  };
  return {read(in.get(), nullptr, no_passphrase, nullptr), free};
}

absl::Status Read(const std::string& path, std::string& bytes) {
  if (path.empty()) return absl::OkStatus();
  absl::StatusOr<std::string> read = proto::ReadTextFile(path);
  if (!read.ok()) return absl::InvalidArgumentError(read.status().message());
  bytes = *std::move(read);
  return absl::OkStatus();
}

// gRPC would only say that it cannot listen.
absl::Status CheckTls(const CredentialFiles& files, const Credentials& loaded) {
  if (files.tls_cert.empty() && files.tls_key.empty() && files.tls_client_ca.empty())
    return absl::OkStatus();
  if (files.tls_cert.empty() || files.tls_key.empty())
    return absl::InvalidArgumentError("TLS needs both --tls-cert and --tls-key");
  const auto is_not = [](const std::string& path, const std::string& what) {
    return absl::InvalidArgumentError(absl::StrCat(path, " is not ", what));
  };
  const auto certificate = FromPem(loaded.tls_cert, PEM_read_bio_X509, X509_free);
  if (certificate == nullptr) return is_not(files.tls_cert, "a certificate in PEM");
  const auto key = FromPem(loaded.tls_key, PEM_read_bio_PrivateKey, EVP_PKEY_free);
  if (key == nullptr) return is_not(files.tls_key, "a private key in PEM without a passphrase");
  if (X509_check_private_key(certificate.get(), key.get()) != 1)
    return is_not(files.tls_key, "the key of " + files.tls_cert);
  if (!files.tls_client_ca.empty() &&
      FromPem(loaded.tls_client_ca, PEM_read_bio_X509, X509_free) == nullptr) {
    return is_not(files.tls_client_ca, "a certificate in PEM");
  }
  return absl::OkStatus();
}

bool IsLoopback(const addrinfo& address) {
  if (address.ai_family == AF_INET6)
    return IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<const sockaddr_in6*>(address.ai_addr)->sin6_addr);
  return ntohl(reinterpret_cast<const sockaddr_in*>(address.ai_addr)->sin_addr.s_addr) >>
             IN_CLASSA_NSHIFT ==
         IN_LOOPBACKNET;
}

}  // namespace

absl::StatusOr<Credentials> Credentials::Load(const CredentialFiles& files) {
  Credentials loaded;
  THRONG_RETURN_IF_ERROR(Read(files.tls_cert, loaded.tls_cert));
  THRONG_RETURN_IF_ERROR(Read(files.tls_key, loaded.tls_key));
  THRONG_RETURN_IF_ERROR(Read(files.tls_client_ca, loaded.tls_client_ca));
  THRONG_RETURN_IF_ERROR(CheckTls(files, loaded));
  for (const std::string& path :
       files.token_secrets.empty() ? std::vector<std::string>{""} : files.token_secrets) {
    const absl::StatusOr<std::optional<proto::TokenKey>> secret = proto::LoadSecret(path);
    if (!secret.ok()) return absl::InvalidArgumentError(secret.status().message());
    if (secret->has_value()) loaded.token_keys.push_back(**secret);
  }
  for (const std::string& path : files.token_public_keys) {
    std::string pem;
    THRONG_RETURN_IF_ERROR(Read(path, pem));
    const absl::StatusOr<proto::TokenKey> key = proto::TokenKey::Public(pem, path);
    THRONG_RETURN_IF_ERROR(key.status());
    loaded.token_keys.push_back(*key);
  }
  // An empty variable in a script must not leave the server open.
  if (loaded.token_keys.size() < files.token_secrets.size() + files.token_public_keys.size()) {
    return absl::InvalidArgumentError("--token-secret-file is given, but names no file");
  }
  return loaded;
}

absl::StatusOr<ListenAddress> ListenAddress::Parse(const char* flag, const std::string& text) {
  const auto bad = [&](absl::string_view why) {
    return absl::InvalidArgumentError(
        absl::StrCat(flag, " is ", proto::Quoted(text), ", but ", why));
  };
  const size_t colon = text.rfind(':');
  uint32_t port = 0;
  if (colon == std::string::npos || colon == 0 ||
      !absl::SimpleAtoi(text.substr(colon + 1), &port) || port > 65535) {
    return bad("must be HOST:PORT with a port from 0 to 65535");
  }
  ListenAddress parsed{text.substr(0, colon)};
  const bool bracketed = parsed.host.starts_with('[') && parsed.host.ends_with(']');
  parsed.name = bracketed ? parsed.host.substr(1, parsed.host.size() - 2) : parsed.host;
  parsed.port = static_cast<int>(port);
  const addrinfo wanted{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(parsed.name.c_str(), nullptr, &wanted, &found) != 0)
    return bad("there is no such host");
  for (const addrinfo* address = found; address != nullptr; address = address->ai_next)
    parsed.loopback &= IsLoopback(*address);
  char digits[NI_MAXHOST] = "";
  getnameinfo(found->ai_addr, found->ai_addrlen, digits, sizeof(digits), nullptr, 0,
              NI_NUMERICHOST);
  parsed.numeric = found->ai_family == AF_INET6 ? absl::StrCat("[", digits, "]:", port)
                                                : absl::StrCat(digits, ":", port);
  freeaddrinfo(found);
  return parsed;
}

}  // namespace throng::server
