#include "rpc/call_header.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "throng/proto/errors.h"

namespace throng::server {
namespace {

std::optional<std::string> Find(const grpc::ServerContextBase& context, const char* name) {
  const auto found = context.client_metadata().find(name);
  if (found == context.client_metadata().end()) return std::nullopt;
  return std::string(found->second.begin(), found->second.end());
}

}  // namespace

CallHeader::CallHeader(const grpc::ServerContextBase& context)
    : peer(context.peer()),
      world(Find(context, proto::kWorldHeader)),
      world_source(absl::StrCat("the ", proto::kWorldHeader, " header")) {
  constexpr absl::string_view kScheme = "Bearer ";
  const std::string value = Find(context, "authorization").value_or("");
  if (absl::StartsWithIgnoreCase(value, kScheme)) {
    token = value.substr(kScheme.size());
  } else {
    token = absl::UnauthenticatedError(
        "this server needs a token, as the header \"authorization: Bearer TOKEN\"");
  }
}

}  // namespace throng::server
