#include <pthread.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <string>

#include "CLI/CLI.hpp"
#include "host/log.h"
#include "offline/run.h"
#include "rpc/server.h"
#include "throng/proto/process.h"

namespace throng::server {
namespace {

int Serve(const ServerOptions& options) {
  // Blocked before any thread starts, so that they all inherit it and only sigwait sees these.
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // A log reader that goes away is no reason to lose the worlds.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));

  absl::StatusOr<std::unique_ptr<Server>> server = Server::Start(options);
  if (!server.ok()) {
    absl::FPrintF(stderr, "throng: %s\n", server.status().message());
    return absl::IsInvalidArgument(server.status()) ? kExitBadInput : kExitFailure;
  }
  LogInfo("listening on " + (*server)->address());
  int signal = 0;
  sigwait(&signals, &signal);
  LogInfo(signal == SIGINT ? "stopping on SIGINT" : "stopping on SIGTERM");
  server->reset();
  LogInfo("stopped");
  FlushLog();
  return 0;
}

void AddMachineFlags(CLI::App& command, int& threads, std::string& simd) {
  command.add_option("--threads", threads,
                     "Threads for one world's step (default: one for each core)");
  command.add_option("--simd", simd,
                     "Instruction set, such as avx2 or scalar (default: the widest)");
}

CLI::App* AddServe(CLI::App& app, ServerOptions& options) {
  CLI::App* serve = app.add_subcommand("serve", "Host worlds over gRPC");
  serve->add_option("--listen", options.listen, "HOST:PORT; port 0 picks one")
      ->capture_default_str();
  AddMachineFlags(*serve, options.environment.threads, options.environment.simd);
  serve
      ->add_option("--keepalive-seconds", options.keepalive_seconds,
                   "Ping clients this often, and drop those that take as long again to answer")
      ->capture_default_str()
      ->check(CLI::Range(1, 3600));
  serve->add_option_function<std::string>("--log-level", SetLogLevel, "What to log (default: info)")
      ->check(CLI::IsMember({"info", "warning", "off"}));
  ForEachLimit([&](std::string name, auto member, const char* help) {
    std::replace(name.begin(), name.end(), '_', '-');
    serve->add_option("--" + name, options.environment.limits.*member, help)
        ->capture_default_str()
        ->check(CLI::Range(1U, UINT32_MAX).description(""))
        ->group("Limits");
  });
  return serve;
}

void AddRun(CLI::App& app, RunOptions& options) {
  CLI::App* run = app.add_subcommand("run", "Play a scenario file offline, and print a summary");
  run->add_option("FILE", options.scenario, "The scenario, as JSON")->required();
  run->add_option("--ticks", options.ticks, "The tick to stop at (default: the file's)")
      ->check(CLI::Range(int64_t{0}, INT64_MAX).description(""));
  AddMachineFlags(*run, options.threads, options.simd);
  run->add_option("--trace", options.outputs.trace, "Write every agent at every tick, as CSV");
  run->add_option("--events", options.outputs.events, "Write the events, as JSON lines");
  run->add_option("--results", options.outputs.results,
                  "Write the answers to the script's queries, as JSON lines");
  run->add_option("--save-snapshot", options.save_snapshot, "Write the last state");
  run->add_option("--from-snapshot", options.from_snapshot,
                  "Start from this state, and play the rest of FILE's script");
}

int Main(int argc, char** argv) {
  proto::SkipDeadlockDetection();
  CLI::App app("Throng: a headless crowd server", "throng");
  app.set_version_flag("--version", absl::StrFormat("throng %s (simulation version %d)",
                                                    THRONG_VERSION, kSimulationVersion));
  app.require_subcommand(1);
  ServerOptions server_options;
  RunOptions run_options;
  const CLI::App* serve = AddServe(app, server_options);
  AddRun(app, run_options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kExitBadInput;
  }
  return serve->parsed() ? Serve(server_options) : Run(run_options);
}

}  // namespace
}  // namespace throng::server

int main(int argc, char** argv) { return throng::server::Main(argc, argv); }
