#include <pthread.h>

#include <algorithm>
#include <csignal>
#include <set>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "offline/exit_status.h"
#include "offline/replay.h"
#include "offline/run.h"
#include "rpc/server.h"
#include "system/config_file.h"
#include "system/log.h"
#include "system/quotas.h"
#include "throng/proto/flags.h"
#include "throng/proto/process.h"

namespace throng::server {
namespace {

using proto::InRange;

struct ServeOptions {
  ServerOptions server;
  std::string config;
  int drain_seconds = 0;
  std::string log_level = "info";
  std::string log_format = "text";
};

int Serve(const ServeOptions& options) {
  // Blocked before any thread starts, so that they all inherit it and only sigwait sees these.
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // A log reader that goes away, or a file that may grow no more, is no reason to lose the worlds.
  for (const int signal : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(signal, SIG_IGN));
  SetLogLevel(options.log_level);
  SetLogFormat(options.log_format);

  const absl::StatusOr<std::unique_ptr<Server>> started = Server::Listen(options.server);
  if (const absl::Status status = started.ok() ? (*started)->Recover() : started.status();
      !status.ok()) {
    FlushLog();
    return Fail(absl::IsInvalidArgument(status) ? kExitBadInput : kExitFailure, status);
  }
  Server& server = **started;
  if (!server.metrics_address().empty())
    LogInfo("metrics on http://" + server.metrics_address() + "/metrics");
  if (!server.websocket_address().empty()) LogInfo("websocket on " + server.websocket_address());
  LogInfo("listening on " + server.address());
  int signal = 0;
  sigwait(&signals, &signal);
  LogInfo(signal == SIGINT ? "stopping on SIGINT" : "stopping on SIGTERM");
  server.Drain();
  // A second signal cuts the wait short.
  const timespec drain{.tv_sec = options.drain_seconds};
  sigtimedwait(&signals, nullptr, &drain);
  const bool stored = server.Stop().ok();
  LogInfo("stopped");
  FlushLog();
  return stored ? 0 : kExitFailure;
}

void AddMachineFlags(CLI::App& command, int& threads, std::string& simd) {
  command.add_option("--threads", threads,
                     "Threads for one world's step (default: one for each core of the CPU quota)");
  command.add_option("--simd", simd,
                     "Instruction set, such as avx2 or scalar (default: the widest)");
}

void AddStorageFlags(CLI::App& serve, ServerOptions& options) {
  const auto add = [&](const char* name, double& seconds, const char* help) {
    serve.add_option(name, seconds, help)
        ->capture_default_str()
        ->check(InRange(0, 1e9))
        ->group("Storage");
  };
  serve
      .add_option("--data-dir", options.data_dir,
                  "Keep each world in a file here (default: only in memory)")
      ->group("Storage");
  add("--checkpoint-seconds", options.retention.checkpoint_seconds,
      "World time between checkpoints, which bounds what recovery replays");
  add("--hash-seconds", options.retention.hash_seconds, "World time between recorded hashes");
  add("--retain-seconds", options.retention.retain_seconds,
      "World time that a file can replay, unless the world is recorded");
}

void AddAccessFlags(CLI::App& serve, ServerOptions& options) {
  const auto add = [&](const char* name, auto& path, const char* help) {
    return serve.add_option(name, path, help)->type_name("FILE")->group("Access");
  };
  CredentialFiles& files = options.credentials;
  add("--tls-cert", files.tls_cert, "The server's certificate chain, in PEM");
  add("--tls-key", files.tls_key, "Its private key");
  add("--tls-client-ca", files.tls_client_ca,
      "Require client certificates signed by this authority");
  add("--token-secret-file", files.token_secrets,
      "Require tokens, and accept HS256 with this secret (or THRONG_TOKEN_SECRET); may be repeated")
      ->delimiter(',');
  add("--token-public-key-file", files.token_public_keys,
      "Require tokens, and accept RS256, ES256, ES384 or ES512 with this key; may be repeated")
      ->delimiter(',');
  serve.add_flag("--insecure", options.insecure, "Listen beyond loopback though anyone may call")
      ->group("Access");
}

CLI::App* AddServe(CLI::App& app, ServeOptions& all) {
  ServerOptions& options = all.server;
  CLI::App* serve = app.add_subcommand("serve", "Host worlds over gRPC");
  serve->add_option(
      "--config", all.config,
      "A TOML file of these flags, which the environment and the command line override");
  serve->add_option("--listen", options.listen, "HOST:PORT; port 0 picks one")
      ->capture_default_str();
  serve->add_option("--metrics-listen", options.metrics_listen,
                    "HOST:PORT for Prometheus (default: none)");
  serve->add_option("--websocket-listen", options.websocket_listen,
                    "HOST:PORT for Join over WebSocket (default: none)");
  serve
      ->add_option("--websocket-origins", options.websocket_origins,
                   "Sites whose pages may connect, such as https://game.example or "
                   "http://localhost:* (default: none)")
      ->delimiter(',');
  AddMachineFlags(*serve, options.environment.threads, options.environment.simd);
  serve
      ->add_option("--keepalive-seconds", options.keepalive_seconds,
                   "Ping clients this often, and drop those that take as long again to answer")
      ->capture_default_str()
      ->check(InRange(1, 3600));
  serve
      ->add_option("--drain-seconds", all.drain_seconds,
                   "On SIGTERM, be NOT_SERVING this long before stopping")
      ->capture_default_str()
      ->check(InRange(0, 3600));
  serve->add_option("--log-level", all.log_level, "What to log")
      ->capture_default_str()
      ->check(CLI::IsMember({"info", "warning", "error", "off"}));
  serve->add_option("--log-format", all.log_format, "Of each line")
      ->capture_default_str()
      ->check(CLI::IsMember({"text", "json"}));
  AddStorageFlags(*serve, options);
  AddAccessFlags(*serve, options);
  options.environment.limits.max_world_megabytes = (MemoryQuota() >> 20) / 2;
  ForEachLimit([&](const char* name, auto member, const char* help) {
    serve
        ->add_option("--" + absl::StrReplaceAll(name, {{"_", "-"}}),
                     options.environment.limits.*member, help)
        ->capture_default_str()
        ->check(InRange(1, UINT32_MAX))
        ->group("Limits");
  });
  for (CLI::Option* option : serve->get_options()) {
    if (option == serve->get_help_ptr()) continue;
    option->envname("THRONG_" + absl::AsciiStrToUpper(
                                    absl::StrReplaceAll(option->get_single_name(), {{"-", "_"}})));
  }
  return serve;
}

// CLI11's own reading of a file would put it before the environment, pass over a misspelt name, and
// end a string at a #.
absl::Status ApplyConfig(const std::string& path, CLI::App& serve) {
  const absl::StatusOr<std::vector<ConfigEntry>> entries = ReadConfigFile(path);
  THRONG_RETURN_IF_ERROR(entries.status());
  const auto refuse = [&](const std::string& why) {
    return absl::InvalidArgumentError(absl::StrCat(path, ": ", why));
  };
  std::set<CLI::Option*> seen;
  for (const auto& [name, values] : *entries) {
    CLI::Option* option = serve.get_option_no_throw("--" + absl::StrReplaceAll(name, {{"_", "-"}}));
    if (option == nullptr || option == serve.get_help_ptr() || name == "config")
      return refuse("there is no setting named " + proto::Quoted(name));
    if (!seen.insert(option).second) return refuse(option->get_single_name() + " is set twice");
    if (option->count() > 0 || values.empty()) continue;
    try {
      option->add_result(values);
      option->run_callback();
    } catch (const CLI::Error& error) {
      return refuse(error.what());
    }
  }
  return absl::OkStatus();
}

void AddOutputFlags(CLI::App& command, Recorder::Outputs& outputs) {
  command.add_option("--trace", outputs.trace, "Write every agent at every tick, as CSV");
  command
      .add_option("--columns", outputs.extra_columns, "Add these to the trace, with commas between")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(Recorder::ExtraColumnNames()));
  command.add_option("--events", outputs.events, "Write the events, as JSON lines");
}

CLI::App* AddRun(CLI::App& app, RunOptions& options) {
  CLI::App* run = app.add_subcommand("run", "Play a scenario file offline, and print a summary");
  run->add_option("FILE", options.scenario, "The scenario, as JSON")->required();
  run->add_option("--ticks", options.ticks, "The tick to stop at (default: the file's)")
      ->check(CLI::Range(int64_t{0}, INT64_MAX).description(""));
  AddMachineFlags(*run, options.threads, options.simd);
  AddOutputFlags(*run, options.outputs);
  run->add_option("--results", options.outputs.results,
                  "Write the answers to the script's queries, as JSON lines");
  run->add_option("--save-snapshot", options.save_snapshot, "Write the last state");
  run->add_option("--from-snapshot", options.from_snapshot,
                  "Start from this state, and play the rest of FILE's script");
  return run;
}

CLI::App* AddReplay(CLI::App& app, ReplayOptions& options) {
  CLI::App* replay =
      app.add_subcommand("replay", "Play a world file again, and check every hash in it");
  replay->add_option("FILE", options.file, "Such as DIR/NAME.throng")->required();
  AddMachineFlags(*replay, options.threads, options.simd);
  AddOutputFlags(*replay, options.outputs);
  return replay;
}

int Main(int argc, char** argv) {
  proto::SkipDeadlockDetection();
  CLI::App app("Throng: a headless crowd server", "throng");
  app.set_version_flag("--version", absl::StrFormat("throng %s (simulation version %d)",
                                                    THRONG_VERSION, kSimulationVersion));
  app.require_subcommand(1);
  ServeOptions serve_options;
  RunOptions run_options;
  ReplayOptions replay_options;
  CLI::App* serve = AddServe(app, serve_options);
  const CLI::App* run = AddRun(app, run_options);
  const CLI::App* replay = AddReplay(app, replay_options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kExitBadInput;
  }
  if (run->parsed()) return Run(run_options);
  if (replay->parsed()) return Replay(replay_options);
  if (!serve_options.config.empty()) {
    if (const absl::Status status = ApplyConfig(serve_options.config, *serve); !status.ok())
      return Fail(kExitBadInput, status);
  }
  return Serve(serve_options);
}

}  // namespace
}  // namespace throng::server

int main(int argc, char** argv) { return throng::server::Main(argc, argv); }
