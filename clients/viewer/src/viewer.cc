#include "throng/viewer/viewer.h"

#include <sys/socket.h>

#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <future>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "access.h"
#include "assets.h"
#include "bridge.h"
#include "httplib.h"
#include "stop_signal.h"
#include "throng/proto/errors.h"
#include "throng/proto/json.h"

namespace throng::viewer {
namespace {

using httplib::Request;
using httplib::Response;

// Each stream may hold a thread while it waits for a frame, and orders must not wait for those.
constexpr size_t kThreads = StreamTable::kMostStreams + 8;
// Room for a scenario of 200,000 agents.
constexpr size_t kLargestRequest = 32 << 20;
// How soon a signal is noticed.
constexpr std::chrono::milliseconds kWatchPeriod{50};

// With the charset, httplib does not know these as types to compress, at Brotli's slowest level.
constexpr char kJson[] = "application/json; charset=utf-8";
constexpr char kJavaScript[] = "application/javascript; charset=utf-8";

const char* MediaType(std::string_view path) {
  if (path.ends_with(".html")) return "text/html; charset=utf-8";
  if (path.ends_with(".css")) return "text/css; charset=utf-8";
  if (path.ends_with(".svg")) return "image/svg+xml";
  return path.ends_with(".js") ? kJavaScript : kJson;
}

int HttpStatus(const absl::Status& status) {
  if (absl::IsPermissionDenied(status) || absl::IsUnauthenticated(status)) return 403;
  if (absl::IsNotFound(status)) return 404;
  if (absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status)) return 503;
  return 400;
}

void Refuse(const absl::Status& status, Response& response) {
  response.status = HttpStatus(status);
  response.set_content(proto::ToJson(proto::ToError(status)), kJson);
}

void Answer(absl::StatusOr<std::string> body, const char* media_type, Response& response) {
  if (!body.ok()) return Refuse(body.status(), response);
  response.set_header("Content-Type", media_type);
  response.body = *std::move(body);
}

// A form on another site cannot send this type, and only a plain body has a size known in advance.
absl::Status CheckBody(const Request& request) {
  if (request.method == "GET" || request.method == "HEAD") return absl::OkStatus();
  if (!absl::StartsWith(request.get_header_value("Content-Type"), "application/json")) {
    return absl::InvalidArgumentError("Content-Type must be application/json");
  }
  if (!request.has_header("Content-Length") || request.has_header("Transfer-Encoding") ||
      request.has_header("Content-Encoding")) {
    return absl::InvalidArgumentError("the body must have a Content-Length, and no encoding");
  }
  const uint64_t size =
      std::strtoull(request.get_header_value("Content-Length").c_str(), nullptr, 10);
  if (size <= kLargestRequest) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      absl::StrFormat("the body has %d bytes, but the limit is %d", size, kLargestRequest));
}

void Guard(httplib::Server& server, const Access& access) {
  // httplib would read the body of a refused request as the next request, with whatever headers its
  // sender had written there.
  server.set_keep_alive_max_count(1);
  server.set_default_headers({
      {"Cache-Control", "no-store"},
      {"Content-Security-Policy",
       "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
      {"Cross-Origin-Resource-Policy", "same-origin"},
      {"X-Content-Type-Options", "nosniff"},
  });
  server.set_pre_routing_handler([&](const Request& request, Response& response) {
    absl::Status status = access.Admit({
        .host = request.get_header_value("Host"),
        .origin = request.get_header_value("Origin"),
        .fetch_site = request.get_header_value("Sec-Fetch-Site"),
        .fetch_destination = request.get_header_value("Sec-Fetch-Dest"),
    });
    status.Update(CheckBody(request));
    if (status.ok()) return httplib::Server::HandlerResponse::Unhandled;
    Refuse(status, response);
    return httplib::Server::HandlerResponse::Handled;
  });
}

void ServeAsset(std::string_view path, Response& response) {
  for (const Asset& asset : Assets()) {
    if (asset.path == path) return Answer(std::string(asset.bytes), MediaType(path), response);
  }
  Refuse(absl::NotFoundError("the viewer has no file " + proto::Quoted(path)), response);
}

void Route(httplib::Server& server, Bridge& bridge, const std::string& first_world) {
  server.Get("/", [&](const Request& request, Response& response) {
    if (first_world.empty() || request.has_param("world")) {
      return ServeAsset("/index.html", response);
    }
    response.set_redirect(httplib::append_query_params("./", {{"world", first_world}}));
  });
  server.Get("/.+", [](const Request& request, Response& response) {
    ServeAsset(request.path, response);
  });
  server.Post("/api/NextFrame", [&](const Request& request, Response& response) {
    Answer(bridge.NextFrame(request.get_param_value("stream")), "application/octet-stream",
           response);
  });
  server.Post("/api/(.+)", [&](const Request& request, Response& response) {
    Answer(bridge.Call(request.matches[1], request.get_param_value("stream"), request.body), kJson,
           response);
  });
}

// Returns the port.
absl::StatusOr<int> Bind(httplib::Server& server, const Authority& address) {
  // httplib's own choice is SO_REUSEPORT, with which a second viewer would silently share the port.
  int listener = -1;
  server.set_socket_options([&listener](int socket) {
    const int on = 1;
    setsockopt(listener = socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
  });
  int port = *address.port;
  errno = 0;
  const bool bound = port == 0 ? (port = server.bind_to_any_port(address.BareHost())) > 0
                               : server.bind_to_port(address.BareHost(), port);
  // httplib's backlog is five, and a connection that does not fit waits a second to try again.
  if (bound && listen(listener, SOMAXCONN) == 0) return port;
  return absl::UnavailableError(
      absl::StrFormat("cannot listen on %s:%d: %s", address.host, *address.port,
                      listener < 0 ? "no such host" : std::strerror(errno)));
}

}  // namespace

absl::Status View(const client::Client& client, const ViewerOptions& options) {
  const auto access = Access::For(options.listen, options.insecure, options.allowed_hosts);
  if (!access.ok()) return access.status();

  Bridge bridge(client);
  httplib::Server server;
  server.new_task_queue = [] { return new httplib::ThreadPool(kThreads); };
  server.set_tcp_nodelay(true);
  // A browser opens connections that it may never use, and stopping waits for them.
  server.set_keep_alive_timeout(1);
  Guard(server, *access);
  Route(server, bridge, options.world);
  const absl::StatusOr<int> port = Bind(server, access->address());
  if (!port.ok()) return port.status();

  const auto serving = std::async(std::launch::async, [&] { server.listen_after_bind(); });
  // It goes before `serving` is joined, so a second signal ends a wait for a server that has hung.
  const StopSignal signal;
  absl::FPrintF(stderr, "throngctl: viewer on http://%s:%d\n", access->address().host, *port);

  const auto start = std::chrono::steady_clock::now();
  while (serving.wait_for(kWatchPeriod) == std::future_status::timeout) {
    bridge.CloseAbandonedStreams();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    const bool done =
        signal.caught() || (options.seconds > 0 && elapsed.count() >= options.seconds);
    // Stopping does nothing to a server that has yet to start.
    if (done && server.is_running()) {
      server.stop();
      return absl::OkStatus();
    }
  }
  return absl::UnavailableError("the viewer can no longer accept connections");
}

}  // namespace throng::viewer
