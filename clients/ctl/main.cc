#include <functional>
#include <string>

#include "CLI/CLI.hpp"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "commands.h"
#include "load/load.h"
#include "throng/proto/errors.h"
#include "throng/proto/process.h"

namespace throng::ctl {
namespace {

constexpr int kExitFailure = 1;
constexpr int kExitBadInput = 2;

// Unlike CLI::Range, this refuses NaN.
CLI::Validator InRange(double least, double most) {
  return {[=](const std::string& text) {
            double value = 0;
            if (absl::SimpleAtod(text, &value) && value >= least && value <= most)
              return std::string();
            return absl::StrFormat("%s is not a number from %.9g to %.9g", proto::Quoted(text),
                                   least, most);
          },
          ""};
}

class Program {
 public:
  Program() {
    app_.set_version_flag("--version", "throngctl " THRONG_VERSION);
    app_.require_subcommand(1);
    AddCreate();
    AddWorlds();
    AddDelete();
    AddWatch();
    AddDemo();
    AddLoad();
  }

  int Run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : kExitBadInput;
    }
    const absl::Status status = chosen_(client::Client(server_));
    if (status.ok()) return 0;
    absl::FPrintF(stderr, "throngctl: %s\n", status.message());
    return absl::IsInvalidArgument(status) ? kExitBadInput : kExitFailure;
  }

 private:
  using Action = std::function<absl::Status(const client::Client&)>;

  CLI::App& Add(const char* name, const char* help, const Action& action) {
    CLI::App& command = *app_.add_subcommand(name, help);
    command.add_option("--server", server_, "HOST:PORT")
        ->envname("THRONG_SERVER")
        ->capture_default_str();
    command.callback([this, action] { chosen_ = action; });
    return command;
  }

  static void AddSeconds(CLI::App& command, double& seconds) {
    command.add_option("--seconds", seconds, "Stop after this long (default: on Ctrl-C)")
        ->check(CLI::PositiveNumber);
  }

  void AddCreate() {
    CLI::App& command = Add("create", "Make a world, empty or from a scenario file",
                            [&](auto& client) { return Create(client, create_); });
    v1::WorldConfig& config = create_.config;
    command.add_option("NAME", create_.world, "The world's name")->required();
    command.add_option("--scenario", create_.scenario, "A scenario file, whose script plays too");
    command.add_option_function<double>(
        "--tick-rate", [&](double rate) { config.set_tick_rate(rate); },
        "Ticks a second (default: the scenario's, or 30)");
    command.add_flag_callback(
        "--manual-step", [&] { config.set_manual_step(true); }, "Move only on Step calls");
    command.add_flag_callback(
        "--diagnostics", [&] { config.set_diagnostics(true); }, "Keep the solver's diagnostics");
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
    CLI::App& command = Add("demo", "Make a crowd, steer it, and show live figures",
                            [&](auto& client) { return Demo(client, demo_); });
    command
        .add_option("--world", demo_.world, "The name of the world, which is deleted at the end")
        ->capture_default_str();
    command.add_option("--agents", demo_.agents, "How many")
        ->capture_default_str()
        ->check(CLI::Range(1, 1'000'000));
    AddSeconds(command, demo_.seconds);
  }

  CLI::App app_{"Controls a Throng server", "throngctl"};
  Action chosen_;
  std::string server_ = "127.0.0.1:50051";
  std::string world_;
  bool json_ = false;
  CreateOptions create_;
  WatchOptions watch_;
  DemoOptions demo_;
  LoadOptions load_;
};

}  // namespace
}  // namespace throng::ctl

int main(int argc, char** argv) {
  throng::proto::SkipDeadlockDetection();
  return throng::ctl::Program().Run(argc, argv);
}
