#include "fleet/haproxy.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "throng/proto/errors.h"
#include "throng/proto/files.h"

namespace throng::ctl {
namespace {

absl::StatusOr<std::string> Ask(const std::string& socket_path, const std::string& command) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (socket_path.size() >= sizeof(address.sun_path))
    return absl::InvalidArgumentError(socket_path + " is too long for a socket");
  socket_path.copy(address.sun_path, socket_path.size());
  const int handle = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const absl::Cleanup closer = [handle] { close(handle); };
  const timeval patience{.tv_sec = 2};
  setsockopt(handle, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
  const std::string line = command + "\n";
  if (connect(handle, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0 ||
      send(handle, line.data(), line.size(), MSG_NOSIGNAL) < 0) {
    return proto::FileError("reach HAProxy at", socket_path);
  }
  std::string answer;
  std::array<char, 1 << 14> buffer;
  ssize_t size = 0;
  while ((size = read(handle, buffer.data(), buffer.size())) > 0)
    answer.append(buffer.data(), size);
  if (size < 0) return proto::FileError("hear from HAProxy at", socket_path);
  return std::string(absl::StripAsciiWhitespace(answer));
}

absl::Status Refused(const std::string& answer) {
  return absl::FailedPreconditionError("HAProxy says " + proto::Quoted(answer));
}

// A name from a server must stay one word of a command.
bool IsWord(const std::string& key) {
  return !key.empty() && std::all_of(key.begin(), key.end(), [](char c) {
    return absl::ascii_isalnum(c) || std::string_view("-_.~").find(c) != std::string_view::npos;
  });
}

}  // namespace

absl::Status SyncHaproxyMap(const std::string& socket_path, const std::string& map_file,
                            const std::map<std::string, std::string>& wanted) {
  const absl::StatusOr<std::string> shown = Ask(socket_path, "show map " + map_file);
  THRONG_RETURN_IF_ERROR(shown.status());
  std::map<std::string, std::string> held;
  for (const absl::string_view line : absl::StrSplit(*shown, '\n', absl::SkipEmpty())) {
    const std::vector<std::string> words = absl::StrSplit(line, ' ');
    if (words.size() != 3 || !words[0].starts_with("0x")) return Refused(*shown);
    held[words[1]] = words[2];
  }
  const auto change = [&](const char* verb, const std::string& key, const std::string& value) {
    const absl::StatusOr<std::string> answer =
        Ask(socket_path, absl::StrCat(verb, " map ", map_file, " ", key, " ", value));
    return !answer.ok() || answer->empty() ? answer.status() : Refused(*answer);
  };
  for (auto old = held.rbegin(); old != held.rend(); ++old) {
    if (!wanted.contains(old->first) && IsWord(old->first))
      THRONG_RETURN_IF_ERROR(change("del", old->first, ""));
  }
  for (const auto& [key, value] : wanted) {
    const auto old = held.find(key);
    if (!IsWord(key) || (old != held.end() && old->second == value)) continue;
    THRONG_RETURN_IF_ERROR(change(old == held.end() ? "add" : "set", key, value));
  }
  return absl::OkStatus();
}

absl::Status SyncHaproxyCertificate(const std::string& socket_path, const std::string& path,
                                    std::string& loaded) {
  const absl::StatusOr<std::string> certificate = proto::ReadTextFile(path);
  THRONG_RETURN_IF_ERROR(certificate.status());
  const std::string both =
      absl::StrCat(*certificate, "\n", proto::ReadTextFile(path + ".key").value_or(""));
  // An empty line ends what a command carries.
  const std::string pem =
      absl::StrJoin(absl::StrSplit(both, absl::ByAnyChar("\r\n"), absl::SkipWhitespace()), "\n");
  if (pem == loaded) return absl::OkStatus();
  const auto tell = [&](const std::string& command, const char* success) {
    const absl::StatusOr<std::string> answer = Ask(socket_path, command);
    return !answer.ok() || absl::StrContains(*answer, success) ? answer.status() : Refused(*answer);
  };
  THRONG_RETURN_IF_ERROR(
      tell(absl::StrCat("set ssl cert ", path, " <<\n", pem, "\n"), "Transaction"));
  THRONG_RETURN_IF_ERROR(tell("commit ssl cert " + path, "Success"));
  loaded = pem;
  return absl::OkStatus();
}

}  // namespace throng::ctl
