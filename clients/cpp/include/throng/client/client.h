#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "throng/client/session.h"
#include "throng/v1/move_service.pb.h"
#include "throng/v1/simulation_service.pb.h"
#include "throng/v1/world_service.pb.h"

namespace throng::client {

struct Connection;

// Each of these is PEM text, not a path.
struct Tls {
  std::string authority;  // Who signed the server's certificate. Empty means the system's.
  // For a server that requires one of its clients.
  std::string certificate;
  std::string key;
};

struct ClientOptions {
  // For calls other than open-ended streams.
  std::chrono::milliseconds timeout = std::chrono::minutes(2);
  // The server is pinged this often, and given up if it takes as long again to answer. Streams also
  // ask for a heartbeat twice as often, which passes through proxies. At least 1 s.
  std::chrono::milliseconds keepalive = std::chrono::seconds(20);
  std::optional<Tls> tls;
  // Gives the bearer token for each call, on any thread, and must not wait. A session whose token
  // has expired goes on if this gives another.
  std::function<std::string()> token;
  // ws://HOST:PORT or wss://HOST:PORT. Sessions then go there, and only other calls over gRPC.
  std::string websocket;
  // The gRPC sessions of a process share as many threads as the most that any of them has asked
  // for. 0 is half the cores, from 2 to 16. One is the cheapest, since several wake each other for
  // each message, but an `on_frame` that waits then holds up every session.
  int session_threads = 0;
};

// The frames of a Watch. Unlike a Session, it ends when its connection breaks.
class FrameReader {
 public:
  virtual ~FrameReader() = default;

  // Waits for a whole frame. An error means that the stream has ended, and says why.
  virtual absl::StatusOr<v1::Frame> Next() = 0;

  // Ends the stream. Any thread may call it.
  virtual void Cancel() = 0;
};

// Blocking calls to one server, with its own error messages. It joins pages and chunks, cuts
// uploads to size, and sends the routing header. Any thread may call it, and copies share one
// connection, which is made when first needed.
class Client {
 public:
  // `address` is HOST:PORT.
  explicit Client(const std::string& address, const ClientOptions& options = {});

  // Another client of the same server, which shares no stall with this one.
  Client WithOwnConnection() const;
  // One on the same connection, for another caller.
  Client WithToken(const std::string& token) const;
  // One on the same connection, with another ClientOptions::timeout.
  Client WithTimeout(std::chrono::milliseconds timeout) const;

  const std::string& address() const;

  // OK if the standard health service says SERVING.
  absl::Status CheckHealth() const;

  absl::StatusOr<v1::GetServerInfoResponse> GetServerInfo() const;

  absl::StatusOr<v1::CreateWorldResponse> CreateWorld(const std::string& world,
                                                      const v1::WorldConfig& config = {},
                                                      bool paused = false) const;
  absl::StatusOr<v1::LoadScenarioResponse> LoadScenario(const std::string& world,
                                                        const v1::Scenario& scenario,
                                                        bool paused = false) const;
  absl::StatusOr<v1::World> GetWorld(const std::string& world, bool include_hash = false) const;
  absl::StatusOr<v1::ListWorldsResponse> ListWorlds() const;
  // One page.
  absl::StatusOr<v1::ListWorldsResponse> ListWorlds(const v1::ListWorldsRequest& request) const;
  absl::StatusOr<v1::World> SetPaused(const std::string& world, bool paused) const;
  absl::Status DeleteWorld(const std::string& world) const;
  absl::StatusOr<v1::World> CloneWorld(const v1::CloneWorldRequest& request) const;
  // All that are open, or only the one of `ticket`. travel.h has the calls that move agents.
  absl::StatusOr<std::vector<v1::Departure>> ListDepartures(
      const std::string& world, const std::optional<v1::Ticket>& ticket = {}) const;

  absl::StatusOr<std::string> ExportSnapshot(const std::string& world) const;
  absl::StatusOr<v1::World> ImportSnapshot(const std::string& world, std::string_view snapshot,
                                           bool paused = false) const;

  // The parts of a move, which `throngctl move` puts together.
  absl::StatusOr<v1::World> BeginMove(const std::string& world,
                                      const std::string& destination) const;
  absl::StatusOr<std::string> ExportMove(const std::string& world) const;
  absl::StatusOr<v1::World> ImportMove(const std::string& world, std::string_view bytes) const;
  absl::Status AdvanceMove(const std::string& world, uint64_t transfer_id, v1::MoveStep step) const;

  absl::StatusOr<v1::CommandResult> Submit(const std::string& world, v1::CommandBatch batch) const;
  absl::StatusOr<v1::QueryBatchResult> Query(const std::string& world, v1::QueryBatch batch) const;
  // The same in one message, which holds 16,384 hits. A server without StreamQuery has only this.
  absl::StatusOr<v1::QueryBatchResult> QueryOnce(const std::string& world,
                                                 v1::QueryBatch batch) const;
  absl::StatusOr<v1::StepResponse> Step(const v1::StepRequest& request) const;
  absl::StatusOr<v1::StepResponse> Step(const std::string& world, uint32_t ticks = 1) const;

  // All of them, or those of `ids` that exist.
  absl::StatusOr<std::vector<v1::Agent>> ListAgents(const std::string& world,
                                                    const std::vector<uint64_t>& ids = {}) const;

  absl::StatusOr<std::vector<v1::Flock>> ListFlocks(const std::string& world) const;
  absl::StatusOr<std::vector<v1::Area>> ListAreas(const std::string& world) const;
  absl::StatusOr<std::vector<v1::Link>> ListLinks(const std::string& world) const;
  // Empty for a flat world.
  absl::StatusOr<std::vector<v1::GroundPiece>> ListGround(const std::string& world) const;

  // The batches that wait for the tick that they name. Cancelling says how many there were.
  absl::StatusOr<std::vector<v1::ScheduledBatch>> ListScheduled(
      const std::string& world, const v1::ScheduleFilter& filter = {}) const;
  absl::StatusOr<uint32_t> CancelScheduled(const std::string& world,
                                           const v1::ScheduleFilter& filter = {}) const;

  absl::StatusOr<v1::KickResult> KickPlayer(const std::string& world, const v1::Kick& kick) const;

  std::unique_ptr<FrameReader> Watch(const v1::WatchRequest& request) const;

  // Returns once the first frame is there to take. A frame_window of 0 becomes 2.
  absl::StatusOr<std::unique_ptr<Session>> Join(v1::Open open, SessionOptions options = {}) const;

 private:
  std::shared_ptr<Connection> connection_;
};

}  // namespace throng::client
