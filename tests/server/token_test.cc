// Tokens as identity providers issue them, signed here by another library than the server's.

#include "throng/proto/token.h"

#include <jwt.h>

#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "support/keys.h"
#include "support/testing.h"

namespace throng::testing {
namespace {

constexpr absl::Time kNow = absl::FromUnixSeconds(1'000'000);

std::string Issue(const std::string& claims, const std::string& header = "{}",
                  const std::string& key = kSecret, jwt_alg_t algorithm = JWT_ALG_HS256) {
  jwt_t* jwt = nullptr;
  EXPECT_EQ(jwt_new(&jwt), 0);
  const std::string all = absl::StrFormat(
      R"({"aud": "throng", "exp": 2000000, "role": "viewer", "worlds": "w"%s})", claims);
  EXPECT_EQ(jwt_add_grants_json(jwt, all.c_str()), 0);
  EXPECT_EQ(jwt_add_headers_json(jwt, header.c_str()), 0);
  EXPECT_EQ(
      jwt_set_alg(jwt, algorithm, reinterpret_cast<const unsigned char*>(key.data()), key.size()),
      0);
  const std::unique_ptr<char, void (*)(void*)> token(jwt_encode_str(jwt), std::free);
  jwt_free(jwt);
  return token.get();
}

absl::StatusOr<proto::Claims> Verify(const std::string& token,
                                     const proto::TokenKey& key = {kSecret}) {
  return proto::VerifyToken(token, {&key, 1}, kNow);
}

TEST(Token, MayHaveAnyTypeButNoCriticalExtension) {
  EXPECT_OK(Verify(Issue("", R"({"typ": "at+jwt", "kid": "1"})")));
  EXPECT_THAT(Verify(Issue("", R"({"crit": ["b64"]})")), FailsWith(Code::kUnauthenticated, "crit"));
}

TEST(Token, MayComeFromAClockThatIsAMinuteAhead) {
  EXPECT_OK(Verify(Issue(R"(, "nbf": 1000060)")));
  EXPECT_THAT(Verify(Issue(R"(, "nbf": 1000061)")), FailsWith(Code::kUnauthenticated, "nbf"));
}

TEST(Token, MayNameAnyIdByANumber) {
  // From `openssl dgst -sha256 -hmac`, since the other library cannot write such a number.
  const Folder folder;
  const std::string text = absl::StrCat(
      absl::WebSafeBase64Escape(R"({"alg": "HS256"})"), ".",
      absl::WebSafeBase64Escape(
          R"({"aud": "throng", "exp": 2e6, "role": "admin", "agents": [18446744073709551615]})"));
  const Finished mac = Execute(
      {"openssl", "dgst", "-sha256", "-binary", "-hmac", kSecret, folder.Write("text", text)});
  const std::string token = absl::StrCat(text, ".", absl::WebSafeBase64Escape(mac.out));
  EXPECT_EQ(Verify(token).value().agents.at(0).first, UINT64_MAX);
}

TEST(Token, ThatIsTooLongIsToldTheLimit) {
  const std::string subject(7000, 'x');
  EXPECT_THAT(Verify(Issue(absl::StrFormat(R"(, "sub": "%s")", subject))),
              FailsWith(Code::kUnauthenticated, "at most 8192"));
  EXPECT_THAT(proto::MintToken({.role = proto::Role::kAdmin, .subject = subject}, {kSecret}),
              FailsWith(Code::kInvalidArgument, "at most 8192"));
}

TEST(Token, AKeyThatLoadsWorksAndAWeakOneDoesNotLoad) {
  const Folder folder;
  const auto load = [&](const char* algorithm, const char* option) {
    const std::string path = folder.Path("key");
    Execute({"openssl", "genpkey", "-algorithm", algorithm, "-pkeyopt", option, "-out", path});
    return proto::TokenKey::Public(Execute({"openssl", "pkey", "-pubout", "-in", path}).out, "key");
  };
  for (const auto& [kind, option, algorithm] :
       {std::tuple("RSA", "rsa_keygen_bits:2048", JWT_ALG_RS256),
        {"EC", "ec_paramgen_curve:P-256", JWT_ALG_ES256},
        {"EC", "ec_paramgen_curve:P-384", JWT_ALG_ES384},
        {"EC", "ec_paramgen_curve:P-521", JWT_ALG_ES512}}) {
    const proto::TokenKey key = load(kind, option).value();
    std::string token = Issue("", "{}", folder.Read("key"), algorithm);
    EXPECT_OK(Verify(token, key)) << option;
    token[token.size() - 9] = token[token.size() - 9] == 'A' ? 'B' : 'A';
    EXPECT_FALSE(Verify(token, key).ok()) << option;
  }
  EXPECT_THAT(load("RSA", "rsa_keygen_bits:512"), FailsWith(Code::kInvalidArgument, "2048"));
  EXPECT_THAT(load("EC", "ec_paramgen_curve:secp256k1"),
              FailsWith(Code::kInvalidArgument, "P-256"));
}

}  // namespace
}  // namespace throng::testing
