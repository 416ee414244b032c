#include "jws.h"

#include <openssl/ecdsa.h>
#include <openssl/hmac.h>
#include <openssl/pem.h>

#include <algorithm>
#include <array>
#include <memory>

#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "nlohmann/json.hpp"

namespace throng::proto {
namespace {

constexpr int kShortestRsaBits = 2048;

const unsigned char* BytesOf(const std::string& text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

std::string Mac(const std::string& text, const TokenKey& secret) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> mac{};
  unsigned size = 0;
  HMAC(EVP_sha256(), secret.bytes.data(), static_cast<int>(secret.bytes.size()), BytesOf(text),
       text.size(), mac.data(), &size);
  return {mac.begin(), mac.begin() + size};
}

// A token has an ECDSA signature as two numbers side by side, and OpenSSL wants DER.
std::string ToDer(const std::string& signature) {
  const int half = static_cast<int>(signature.size() / 2);
  const std::unique_ptr<ECDSA_SIG, void (*)(ECDSA_SIG*)> pair(ECDSA_SIG_new(), ECDSA_SIG_free);
  ECDSA_SIG_set0(pair.get(), BN_bin2bn(BytesOf(signature), half, nullptr),
                 BN_bin2bn(BytesOf(signature) + half, half, nullptr));
  std::string der(i2d_ECDSA_SIG(pair.get(), nullptr), '\0');
  auto* out = reinterpret_cast<unsigned char*>(der.data());
  i2d_ECDSA_SIG(pair.get(), &out);
  return der;
}

bool HasSigned(const TokenKey& key, const std::string& text, std::string signature) {
  if (key.public_key == nullptr) {
    const std::string mac = Mac(text, key);
    return signature.size() == mac.size() &&
           CRYPTO_memcmp(signature.data(), mac.data(), mac.size()) == 0;
  }
  if (key.algorithm.starts_with("ES")) {
    if (std::ssize(signature) != 2L * ((EVP_PKEY_get_bits(key.public_key.get()) + 7) / 8))
      return false;
    signature = ToDer(signature);
  }
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> check(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  const std::string digest = absl::StrCat("SHA", key.algorithm.substr(2));
  return EVP_DigestVerifyInit_ex(check.get(), nullptr, digest.c_str(), nullptr, nullptr,
                                 key.public_key.get(), nullptr) == 1 &&
         EVP_DigestVerify(check.get(), BytesOf(signature), signature.size(), BytesOf(text),
                          text.size()) == 1;
}

// Empty for a kind of key that tokens are not signed with.
std::string AlgorithmOf(const EVP_PKEY& key) {
  if (EVP_PKEY_is_a(&key, "RSA") != 0) return "RS256";
  std::array<char, 64> name{};
  EVP_PKEY_get_group_name(&key, name.data(), name.size(), nullptr);
  const std::string_view curve = name.data();
  if (curve == "prime256v1") return "ES256";
  if (curve == "secp384r1") return "ES384";
  return curve == "secp521r1" ? "ES512" : "";
}

}  // namespace

absl::StatusOr<TokenKey> TokenKey::Public(std::string_view pem, const std::string& source) {
  const std::unique_ptr<BIO, int (*)(BIO*)> in(
      BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  TokenKey key{
      .public_key = {PEM_read_bio_PUBKEY(in.get(), nullptr, nullptr, nullptr), EVP_PKEY_free}};
  key.algorithm = key.public_key != nullptr ? AlgorithmOf(*key.public_key) : "";
  if (key.algorithm.empty()) {
    return absl::InvalidArgumentError(absl::StrCat(
        source, " is not an RSA or EC public key in PEM (the curves are P-256, P-384 and P-521)"));
  }
  const int bits = EVP_PKEY_get_bits(key.public_key.get());
  if (key.algorithm != "RS256" || bits >= kShortestRsaBits) return key;
  return absl::InvalidArgumentError(absl::StrFormat(
      "the RSA key in %s has %d bits, but needs at least %d", source, bits, kShortestRsaBits));
}

std::string Sign(const std::string& payload, const TokenKey& secret) {
  const std::string text = absl::StrCat(absl::WebSafeBase64Escape(R"({"alg":"HS256","typ":"JWT"})"),
                                        ".", absl::WebSafeBase64Escape(payload));
  return absl::StrCat(text, ".", absl::WebSafeBase64Escape(Mac(text, secret)));
}

absl::StatusOr<std::string> VerifiedPayload(const std::string& token,
                                            std::span<const TokenKey> keys) {
  const absl::Status malformed =
      absl::UnauthenticatedError("the token is malformed, or not signed with a key of this server");
  std::vector<std::string> parts = absl::StrSplit(token, '.');
  if (parts.size() != 3) return malformed;
  for (std::string& part : parts) {
    if (!absl::WebSafeBase64Unescape(std::string(part), &part)) return malformed;
  }
  // Nothing is parsed until it is known to be signed. The key says which algorithm counts: if the
  // token did, it could choose none, or a MAC keyed with the public key.
  const std::string text = token.substr(0, token.rfind('.'));
  const auto key = std::ranges::find_if(
      keys, [&](const TokenKey& candidate) { return HasSigned(candidate, text, parts[2]); });
  if (key == keys.end()) return malformed;
  nlohmann::json header = nlohmann::json::parse(parts[0], nullptr, false);
  if (!header.is_object() || header["alg"] != key->algorithm) return malformed;
  if (header.contains("crit"))
    return absl::UnauthenticatedError("the token has crit, but this server knows no extension");
  return parts[1];
}

}  // namespace throng::proto
