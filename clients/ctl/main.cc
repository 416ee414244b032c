#include <functional>
#include <string>

#include "CLI/CLI.hpp"
#include "absl/strings/str_format.h"
#include "commands.h"

namespace throng::ctl {
namespace {

constexpr int kExitFailure = 1;
constexpr int kExitBadInput = 2;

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
};

}  // namespace
}  // namespace throng::ctl

int main(int argc, char** argv) { return throng::ctl::Program().Run(argc, argv); }
