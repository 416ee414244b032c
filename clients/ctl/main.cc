#include <algorithm>
#include <functional>
#include <string>
#include <thread>

#include "absl/strings/str_format.h"
#include "commands.h"
#include "fleet/move.h"
#include "fleet/route.h"
#include "load/load.h"
#include "map_flags.h"
#include "throng/proto/flags.h"
#include "throng/proto/process.h"
#include "throng/viewer/viewer.h"
#include "zones.h"

namespace throng::ctl {
namespace {

constexpr int kExitFailure = 1;
constexpr int kExitBadInput = 2;

using proto::InRange;

class Program {
 public:
  Program() {
    app_.set_version_flag("--version", "throngctl " THRONG_VERSION);
    app_.require_subcommand(1);
    AddImport();
    AddCreate();
    AddWorlds();
    AddDelete();
    AddWatch();
    AddView();
    AddDemo();
    AddLoad();
    AddSnapshots();
    AddSchedule();
    AddZones();
    AddToken();
    AddMove();
    AddRoute();
    Add("health", "Exit with status 0 if the server is serving",
        [](auto& client) { return client.CheckHealth(); });
  }

  int Run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : kExitBadInput;
    }
    const absl::Status status = chosen_();
    if (status.ok()) return 0;
    absl::FPrintF(stderr, "throngctl: %s\n", status.message());
    return absl::IsInvalidArgument(status) ? kExitBadInput : kExitFailure;
  }

 private:
  using Action = std::function<absl::Status(const client::Client&)>;

  CLI::App& AddLocal(const char* name, const char* help,
                     const std::function<absl::Status()>& action) {
    CLI::App& command = *app_.add_subcommand(name, help);
    command.callback([this, action] { chosen_ = action; });
    return command;
  }

  CLI::App& Add(const char* name, const char* help, const Action& action) {
    CLI::App& command = AddLocal(name, help, [this, action]() -> absl::Status {
      absl::StatusOr<client::ClientOptions> options = ClientOptionsFor(access_);
      if (!options.ok()) return options.status();
      options->websocket = websocket_;
      // No command waits on those threads, so one is enough on a small machine.
      options->session_threads =
          std::max(static_cast<int>(std::thread::hardware_concurrency()) / 2, 1);
      return action(client::Client(server_, *options));
    });
    AddText(command, "--server", server_, "THRONG_SERVER", "HOST:PORT").capture_default_str();
    AddAccessFlags(command);
    return command;
  }

  // CLI11 would read the variable for every command, and those not chosen would overwrite the flag.
  static CLI::Option& AddText(CLI::App& command, const char* name, std::string& value,
                              const char* variable, const char* help) {
    if (const char* set = std::getenv(variable); set != nullptr && *set != 0) value = set;
    return *command.add_option(name, value, absl::StrFormat("%s (or %s)", help, variable));
  }

  // THRONG_TLS_CERT and THRONG_TLS_KEY are the server's, which may share this environment.
  void AddAccessFlags(CLI::App& command) {
    const auto add = [&](const char* name, std::string& path, const char* variable,
                         const char* help) {
      AddText(command, name, path, variable, help).type_name("FILE")->group("Access");
    };
    command.add_flag("--tls", access_.tls, "Use TLS, and trust the system's authorities")
        ->group("Access");
    add("--tls-ca", access_.tls_ca, "THRONG_TLS_CA", "Use TLS, and trust this authority");
    add("--tls-cert", access_.tls_cert, "THRONG_CLIENT_TLS_CERT", "A client certificate");
    add("--tls-key", access_.tls_key, "THRONG_CLIENT_TLS_KEY", "Its private key");
    add("--token-file", access_.token_file, "THRONG_TOKEN_FILE",
        "A bearer token, which THRONG_TOKEN may hold instead");
    add("--token-secret-file", access_.token_secret_file, "THRONG_TOKEN_SECRET_FILE",
        "Without a token, act as admin with this secret, or with THRONG_TOKEN_SECRET");
  }

  void AddSnapshots() {
    CLI::App& save = Add("snapshot", "Save a world to a file",
                         [&](auto& client) { return SaveSnapshot(client, world_, file_); });
    CLI::App& restore = Add("restore", "Make a world from a snapshot", [&](auto& client) {
      return Restore(client, world_, file_, create_.paused);
    });
    for (CLI::App* command : {&save, &restore}) {
      command->add_option("NAME", world_, "The world's name")->required();
      command->add_option("FILE", file_, "The snapshot")->required();
    }
    restore.add_flag("--paused", create_.paused, "Start with the clock stopped");
  }

  void AddSchedule() {
    CLI::App& command = Add("scheduled", "List or cancel the batches that wait for a later tick",
                            [&](auto& client) { return Scheduled(client, world_, schedule_); });
    command.add_option("NAME", world_, "The world's name")->required();
    command.add_option("--from", schedule_.first_tick, "Only those for this tick or a later one");
    command.add_option("--to", schedule_.last_tick, "Only those for this tick or an earlier one");
    command.add_option("--client-id", schedule_.client_id, "Only those of this client");
    command.add_flag("--cancel", schedule_.cancel, "Cancel them");
  }

  void AddZones() {
    zones_.AddTo([&](const char* name, const char* help, const Action& action) {
      return &Add(name, help, action);
    });
  }

  void AddToken() {
    CLI::App& command = AddLocal("token", "Print a bearer token",
                                 [&] { return PrintToken(token_, access_.token_secret_file); });
    AddText(command, "--token-secret-file", access_.token_secret_file, "THRONG_TOKEN_SECRET_FILE",
            "The secret to sign with, which THRONG_TOKEN_SECRET may hold instead");
    command.add_option("--role", token_.role, "admin, authority, player or viewer")->required();
    command
        .add_option("--worlds", token_.claims.worlds,
                    "Names, or prefixes that end in * (default for admin: all)")
        ->delimiter(',');
    command.add_option("--seconds", token_.seconds, "Until it expires")
        ->capture_default_str()
        ->check(InRange(1, 1e9));
    command.add_option("--subject", token_.claims.subject, "Who it is for");
    command.add_option("--agents", token_.agents, "A player's agents, such as 7,100-199")
        ->delimiter(',');
    command.add_option("--max-speed", token_.claims.max_speed,
                       "The most that a player may ask of them");
    command.add_option("--radius", token_.claims.radius, "How far from them a player sees");
    command.add_option("--team", token_.claims.team, "A player's team, for Agent.hidden_from");
    command.add_flag("--fog", token_.claims.fog, "A player sees only what its team sees");
    command.add_option("--sight-blocked-by", token_.claims.sight_blocked_by,
                       "With --fog, the layers of the obstacles that block sight");
  }

  void AddMove() {
    CLI::App& command =
        Add("move", "Take a running world to another server; run it again if it is interrupted",
            [&](auto& source) {
              const client::Client destination(
                  destination_, ClientOptionsFor(access_).value_or(client::ClientOptions()));
              if (forget_) return ForgetMove(source, destination, world_);
              if (force_start_) return ForceStart(source, destination, world_);
              if (cancel_) return CancelMove(source, destination, world_);
              return MoveWorld(source, destination, world_,
                               std::chrono::milliseconds(std::lround(1000 * linger_seconds_)));
            });
    command.add_option("NAME", world_, "The world's name")->required();
    command.add_option("--to", destination_, "The other server's HOST:PORT")->required();
    command
        .add_option("--linger-seconds", linger_seconds_,
                    "How long the old server holds the name, while proxies learn of the move")
        ->capture_default_str()
        ->check(InRange(0, 3600));
    CLI::Option* cancel =
        command.add_flag("--cancel", cancel_, "Let an interrupted move's world go on where it was");
    CLI::Option* forget =
        command
            .add_flag("--forget", forget_,
                      "Drop what the old server still has of a world that has left it")
            ->excludes(cancel);
    command
        .add_flag(
            "--force-start", force_start_,
            "Start the new server's copy, since the old server and its disk are lost for good")
        ->excludes(cancel, forget);
  }

  void AddRoute() {
    CLI::App& command =
        AddLocal("route", "Run beside HAProxy, and keep its map of worlds to servers", [&] {
          const absl::StatusOr<client::ClientOptions> options = ClientOptionsFor(access_);
          return options.ok() ? Route(route_, *options) : options.status();
        });
    command
        .add_option("--servers", route_.servers,
                    "HOST:PORT of each, in the order of HAProxy's backends")
        ->delimiter(',')
        ->required();
    command.add_option("--accepting", route_.accepting,
                       "New worlds go to this many, from the first (default: all)");
    command.add_option("--haproxy-socket", route_.haproxy_socket, "Its admin socket")->required();
    command.add_option("--map", route_.map_file, "The map's path, as in its configuration")
        ->required();
    command.add_option("--certificate", route_.certificate,
                       "The path of HAProxy's certificate, to be loaded again when it is renewed");
    command.add_option("--port", route_.port, "For the calls about the whole fleet, on loopback")
        ->capture_default_str();
    AddAccessFlags(command);
  }

  static void AddSeconds(CLI::App& command, double& seconds) {
    command.add_option("--seconds", seconds, "Stop after this long (default: on Ctrl-C)")
        ->check(InRange(1e-3, 1e9));
  }

  void AddImport() {
    CLI::App& command = AddLocal("import", "Print a level file as a scenario",
                                 [&] { return WriteScenarioOf(import_, file_); });
    AddMapFlags(command, "FILE", import_)->required();
    command.add_option("--output", file_, "Write it here instead")->type_name("FILE");
  }

  void AddCreate() {
    CLI::App& command = Add("create", "Make a world, empty or from a map or a scenario file",
                            [&](auto& client) { return Create(client, create_); });
    v1::WorldConfig& config = create_.config;
    command.add_option("NAME", create_.world, "The world's name")->required();
    command.add_option("--scenario", create_.scenario, "A scenario file, whose script plays too");
    AddMapFlags(command, "--map", create_.map);
    command.add_option_function<double>(
        "--tick-rate", [&](double rate) { config.set_tick_rate(rate); },
        "Ticks a second (default: the scenario's, or 30)");
    command.add_flag_callback(
        "--manual-step", [&] { config.set_manual_step(true); }, "Move only on Step calls");
    command.add_flag_callback(
        "--diagnostics", [&] { config.set_diagnostics(true); }, "Keep the solver's diagnostics");
    command.add_flag_callback(
        "--record", [&] { config.set_record(true); }, "Keep every command, for throng replay");
    command.add_option_function<uint32_t>(
        "--rewind-ticks", [&](uint32_t ticks) { config.set_rewind_ticks(ticks); },
        "How far back a query may look");
    command.add_flag("--paused", create_.paused, "Start with the clock stopped");
  }

  void AddWorlds() {
    Add("worlds", "List the worlds", [&](auto& client) {
      return ListWorlds(client, json_);
    }).add_flag("--json", json_, "Print protobuf JSON");
  }

  void AddDelete() {
    Add("delete", "Delete a world", [&](auto& client) { return client.DeleteWorld(world_); })
        .add_option("NAME", world_, "The world's name")
        ->required();
  }

  void AddWatch() {
    CLI::App& command = Add("watch", "Follow a world's frames",
                            [&](auto& client) { return Watch(client, watch_); });
    command.add_option("NAME", watch_.world, "The world's name")->required();
    command.add_flag("--json", watch_.json, "Print each frame as a line of protobuf JSON");
    command
        .add_option("--columns", watch_.columns,
                    "Such as position,contacts (default: position,velocity)")
        ->delimiter(',')
        ->allow_extra_args(false);
    command.add_option("--frames", watch_.frames, "Stop after this many frames")
        ->check(CLI::PositiveNumber);
    AddSeconds(command, watch_.seconds);
    AddViewFlags(command, watch_.view);
  }

  static void AddViewFlags(CLI::App& command, v1::View& view) {
    const auto point = [](float x, float y, v1::Vec2* out) {
      out->set_x(x);
      out->set_y(y);
    };
    CLI::App& region = *command.add_option_group("Region (default: everywhere)");
    region.require_option(0, 1);
    region
        .add_option_function<std::array<float, 3>>("--circle",
                                                   [&, point](const auto& given) {
                                                     point(given[0], given[1],
                                                           view.mutable_circle()->mutable_center());
                                                     view.mutable_circle()->set_radius(given[2]);
                                                   })
        ->delimiter(',')
        ->type_name("X,Y,RADIUS");
    region
        .add_option_function<std::array<float, 4>>(
            "--rectangle",
            [&, point](const auto& given) {
              point(given[0], given[1], view.mutable_rectangle()->mutable_low());
              point(given[2], given[3], view.mutable_rectangle()->mutable_high());
            })
        ->delimiter(',')
        ->type_name("LOW_X,LOW_Y,HIGH_X,HIGH_Y");
    region
        .add_option_function<std::pair<uint64_t, float>>(
            "--around",
            [&](const auto& given) {
              view.mutable_around()->set_agent(given.first);
              view.mutable_around()->set_radius(given.second);
            })
        ->delimiter(',')
        ->type_name("AGENT,RADIUS");
    command.add_option_function<uint32_t>(
        "--layers", [&](uint32_t layers) { view.set_layers(layers); },
        "A bit for each (default: all)");
    command.add_option_function<double>(
        "--frame-rate", [&](double rate) { view.set_frame_rate(rate); },
        "Frames a second (default: every tick)");
    command.add_option_function<double>(
        "--precision", [&](double units) { view.mutable_delta()->set_precision(units); },
        "Ask for delta frames, rounded to this");
  }

  void AddView() {
    CLI::App& command = Add("view", "Serve a page that shows and steers the worlds",
                            [&](auto& client) { return viewer::View(client, viewer_); });
    command.add_option("--listen", viewer_.listen, "HOST:PORT; port 0 picks one")
        ->capture_default_str();
    command.add_option("--world", viewer_.world, "The world to open (default: the first by name)");
    command.add_flag("--insecure", viewer_.insecure,
                     "Permit an address other than loopback, though the page has no login");
    command
        .add_option("--allow-host", viewer_.allowed_hosts,
                    "Another name that a browser may call the viewer by; may be repeated")
        ->allow_extra_args(false);
    AddSeconds(command, viewer_.seconds);
  }

  void AddLoad() {
    CLI::App& command = Add("load", "Make worlds, play in them with many clients, and report",
                            [&](auto& client) { return Load(client, load_); });
    const auto add = [&](const char* name, auto& value, const char* help, auto least, auto most) {
      command.add_option(name, value, help)->capture_default_str()->check(InRange(least, most));
    };
    add("--worlds", load_.worlds, "How many", 1, 100'000);
    add("--agents", load_.agents, "In each world", 1, 10'000'000);
    command
        .add_option(
            "--clients", load_.clients,
            "In all, each with its own connection (default: 30, or one for each of several worlds)")
        ->check(InRange(1, 100'000));
    add("--seconds", load_.seconds, "How long to measure", 0.1, 86'400);
    add("--tick-rate", load_.tick_rate, "Ticks a second", 1, 1000);
    add("--frame-rate", load_.frame_rate, "Frames a second for each client", 0.1, 1000);
    add("--input-rate", load_.input_rate, "Inputs a second from each client", 0.1, 1000);
    add("--raycast-rate", load_.raycast_rate, "Raycasts a second from each client", 0, 1000);
    add("--view-agents", load_.view_agents, "About how many each client sees", 1, 1'000'000);
    add("--precision", load_.precision, "Of positions, where agents have radius 0.4", 1e-6, 1);
    command.add_option("--prefix", load_.prefix,
                       "The worlds are PREFIX-1 and up (default: random)");
    command.add_flag("--unpacked", load_.unpacked, "Ask for delta frames that are not packed");
    command.add_option("--frame-bytes", load_.frame_bytes, "The budget of a frame (default: none)");
    command.add_option("--websocket", websocket_,
                       "Join at this ws://HOST:PORT or wss://HOST:PORT (default: over gRPC)");
    command.add_flag("--survive-crashes", load_.survive_crashes,
                     "Go on when a world comes back under a new epoch, and count that");
    command.add_flag("--json", load_.json, "Print one JSON object");

    const auto threshold = [&](const char* name, std::optional<double>& value, const char* help) {
      command.add_option(name, value, help)
          ->check(InRange(0, 1e18))
          ->group("Thresholds, which if missed give exit status 1");
    };
    Thresholds& limits = load_.thresholds;
    threshold("--max-late-tick-ratio", limits.late_tick_ratio, "Such as 0.01");
    threshold("--max-lost-events", limits.lost_events, "Such as 0");
    threshold("--max-input-latency-ms", limits.input_latency_ms, "At the 99th percentile");
    threshold("--max-bytes-per-agent-update", limits.bytes_per_agent_update, "Such as 3");
    threshold("--min-frame-rate", limits.frames_per_client_per_second,
              "Frames a second that a client gets");
  }

  void AddDemo() {
    CLI::App& command =
        Add("demo", "Make a crowd, steer it, and show live figures", [&](auto& client) {
          return demo_.map.file.empty() ? RunRingDemo(client, demo_)
                                        : RunErrandsDemo(client, demo_);
        });
    command
        .add_option("--world", demo_.world, "The name of the world, which is deleted at the end")
        ->capture_default_str();
    CLI::Option* map = AddMapFlags(command, "--map", demo_.map);
    command
        .add_option("--agents", demo_.agents,
                    "How many (default: to suit the map, or 20,000 without one)")
        ->check(CLI::Range(1, 1'000'000));
    command
        .add_option("--radius", demo_.radius,
                    "Of each agent on a map (default: 0.3 cells, or to suit a 3D level)")
        ->check(InRange(1e-3, 1e4))
        ->needs(map);
    command.add_option("--tick-rate", demo_.tick_rate, "Ticks a second (default: 30)");
    AddSeconds(command, demo_.seconds);
  }

  CLI::App app_{"Controls a Throng server", "throngctl"};
  std::function<absl::Status()> chosen_;
  AccessOptions access_;
  std::string server_ = "127.0.0.1:50051";
  std::string websocket_;
  std::string world_;
  std::string file_;
  bool json_ = false;
  std::string destination_;
  double linger_seconds_ = 2;
  bool cancel_ = false;
  bool forget_ = false;
  bool force_start_ = false;
  ZoneCommands zones_{access_};
  TokenOptions token_;
  RouteOptions route_;
  ScheduleOptions schedule_;
  maps::ImportOptions import_;
  CreateOptions create_;
  WatchOptions watch_;
  viewer::ViewerOptions viewer_;
  DemoOptions demo_;
  LoadOptions load_;
};

}  // namespace
}  // namespace throng::ctl

int main(int argc, char** argv) {
  throng::proto::SkipDeadlockDetection();
  return throng::ctl::Program().Run(argc, argv);
}
