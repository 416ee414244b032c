// What an operator sets and sees.

#include <filesystem>

#include "absl/strings/str_split.h"
#include "google/protobuf/struct.pb.h"
#include "google/protobuf/util/json_util.h"
#include "support/keys.h"
#include "support/live_server.h"
#include "support/stored_server.h"
#include "system/quotas.h"

namespace throng::testing {
namespace {

constexpr const char* kServer = THRONG_BIN_DIR "/throng";

using ::testing::Not;

std::string Scrape(const std::string& url) {
  const Finished got = Execute({"curl", "--silent", "--fail", "--noproxy", "*", url});
  EXPECT_EQ(got.status, 0);
  return got.out;
}

class Operating : public ::testing::Test {
 protected:
  static Finished Refused(std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"throng", "serve"});
    const Finished run = Execute(flags);
    EXPECT_EQ(run.status, 2) << run.err;
    return run;
  }

  const Folder folder_;
};

TEST_F(Operating, AFlagBeatsTheEnvironmentWhichBeatsTheFile) {
  const std::string config =
      folder_.Write("c.toml",
                    "\xEF\xBB\xBF# Limits\r\nlisten = \"127.0.0.1:0\"\r\nmax-worlds = "
                    "1\r\nmax_agents = 1  # Few\r\nmax-streams = 1\r\n");
  Process server({"env", "THRONG_CONFIG=" + config, "THRONG_MAX_WORLDS=2", "THRONG_MAX_STREAMS=2",
                  kServer, "serve", "--max-streams", "3"});
  const v1::ServerLimits limits =
      client::Client(server.AwaitLine("listening on ")).GetServerInfo()->limits();
  EXPECT_EQ(limits.max_agents(), 1);
  EXPECT_EQ(limits.max_worlds(), 2);
  EXPECT_EQ(limits.max_streams(), 3);
}

TEST_F(Operating, TheFileMayUseAllOfToml) {
  const std::string secrets = absl::StrFormat("token-secret-file = [\n  '%s',  # Old\n  '%s',\n]\n",
                                              folder_.Write("old", std::string(32, 'a')),
                                              folder_.Write("new", std::string(32, 'b')));
  const std::string rest = absl::StrFormat(R"(
    listen = "127.0.0.1:0"
    data-dir = "%s/a #\u0042"
    max-worlds = 1_000
    hash-seconds = 2.5e-1
    insecure = false)",
                                           folder_.Path("."));
  Process server({kServer, "serve", "--config", folder_.Write("c.toml", secrets + rest)});
  const Finished listed =
      Execute({"throngctl", "worlds", "--token-secret-file", folder_.Path("new"), "--server",
               server.AwaitLine("listening on ")});
  EXPECT_EQ(listed.status, 0) << listed.err;
  EXPECT_TRUE(std::filesystem::is_directory(folder_.Path("a #B")));
}

TEST_F(Operating, AMistakeInTheFileIsNamed) {
  for (const auto& [text, error] : std::vector<std::pair<std::string, std::string>>{
           {"max-wrlds = 1", "no setting named \"max-wrlds\""},
           {"max-worlds = 0", "--max-worlds"},
           {"[serve]\nthreads = 1", "serve.threads"},
           {"threads = 1\nmax-worlds = 1\nthreads = 2", "line 3"},
           {"max-worlds = 1\nmax_worlds = 2", "max-worlds is set twice"},
           {"# Limits\rmax-worlds = 1\r", "line 1"},
           {"\nlog-format = json", "line 2"},
           {"data-dir = 2026-01-01", "expected a string"},
           {"threads = [1, 2]", "--threads"},
           {"log-format = \"xml\"", "xml"}}) {
    EXPECT_THAT(Refused({"--config", folder_.Write("c.toml", text)}).err,
                AllOf(HasSubstr("c.toml"), HasSubstr(error)));
  }
}

TEST_F(Operating, WithoutCredentialsOnlyLoopbackIsAllowed) {
  MakeCertificate(folder_, "server");
  EXPECT_THAT(Refused({"--listen", "0.0.0.0:0"}).err, HasSubstr("--insecure"));
  EXPECT_THAT(Refused({"--listen", "[::]:0", "--tls-cert", folder_.Path("server.crt"), "--tls-key",
                       folder_.Path("server.key")})
                  .err,
              HasSubstr("--insecure"));
  EXPECT_THAT(Refused({"--listen", "127.0.0.1:0", "--metrics-listen", "0.0.0.0:0"}).err,
              HasSubstr("metrics-listen"));
  for (const char* address : {"localhost:1", "127.9.9.9:1", "[::1]:1"})
    EXPECT_TRUE(server::ListenAddress::Parse("", address)->loopback);
}

TEST_F(Operating, BadCredentialsAreNamedAndNeverShown) {
  for (const char* name : {"a", "b"}) MakeCertificate(folder_, name);
  EXPECT_THAT(Refused({"--token-secret-file", folder_.Write("s", "hunter2")}).err,
              AllOf(HasSubstr("at least 32"), Not(HasSubstr("hunter2"))));
  EXPECT_THAT(Refused({"--token-secret-file", folder_.Path("none")}).err, HasSubstr("cannot read"));
  EXPECT_THAT(Refused({"--token-public-key-file", folder_.Path("a.key")}).err,
              HasSubstr("not an RSA or EC public key"));
  EXPECT_THAT(Refused({"--tls-cert", folder_.Path("a.crt")}).err, HasSubstr("--tls-key"));
  EXPECT_THAT(
      Refused({"--tls-cert", folder_.Path("a.crt"), "--tls-key", folder_.Path("b.key")}).err,
      HasSubstr("is not the key of"));
}

TEST_F(Operating, ThrongctlMintsTokensAndTheLogIsJsonWithoutThem) {
  MakeCertificate(folder_, "server");
  Process server({"env", std::string("THRONG_TOKEN_SECRET=") + kSecret, kServer, "serve",
                  "--listen", "127.0.0.1:0", "--log-format", "json", "--tls-cert",
                  folder_.Path("server.crt"), "--tls-key", folder_.Path("server.key"), "--data-dir",
                  folder_.Path("a\"\n\\b")});
  const std::string line = server.AwaitLine("listening on ");
  const std::string secret = folder_.Write("secret", kSecret);
  const auto control = [&](std::vector<std::string> command) {
    command.insert(command.begin(), "throngctl");
    command.insert(command.end(), {"--server", line.substr(0, line.find('"')), "--tls-ca",
                                   folder_.Path("server.crt")});
    return Execute(command);
  };
  EXPECT_THAT(control({"worlds"}).err, HasSubstr("needs a token"));
  EXPECT_EQ(control({"health"}).status, 0);
  EXPECT_EQ(control({"create", "w", "--record", "--token-secret-file", secret}).status, 0);
  const std::string token =
      Execute({"throngctl", "token", "--token-secret-file", secret, "--role", "player", "--worlds",
               "w", "--agents", "1,5-9", "--max-speed", "2", "--radius", "5"})
          .out;
  const std::string token_file = folder_.Write("token", token);
  EXPECT_EQ(control({"watch", "w", "--frames", "1", "--around", "7,5", "--token-file", token_file})
                .status,
            0);
  EXPECT_THAT(control({"delete", "w", "--token-file", token_file}).err,
              HasSubstr("the role player may not"));
  EXPECT_EQ(control({"delete", "w", "--token-secret-file", secret}).status, 0);
  EXPECT_THAT(Execute({"throngctl", "token", "--token-secret-file", secret, "--role", "player",
                       "--worlds", "w"})
                  .err,
              HasSubstr("agents is required"));

  server.Signal(SIGTERM);
  const std::string log = server.Wait().err;
  EXPECT_THAT(log, AllOf(HasSubstr("is recorded in"), Not(HasSubstr(kSecret)),
                         Not(HasSubstr(token.substr(40, 20)))));
  for (const absl::string_view entry : absl::StrSplit(log, '\n', absl::SkipEmpty())) {
    google::protobuf::Struct fields;
    EXPECT_TRUE(google::protobuf::util::JsonStringToMessage(std::string(entry), &fields).ok())
        << entry;
    EXPECT_THAT(fields.fields(), SizeIs(3));
  }
}

TEST_F(Operating, MetricsCountWhatHappensAndGoWithTheirWorld) {
  StoredServer server({"--metrics-listen", "127.0.0.1:0"});
  const client::Client& client = server.Start();
  const std::string url = server.process->AwaitLine("metrics on ");
  ASSERT_OK(client.LoadScenario("w", FlyBy()));
  const auto session = client.Join(Json<v1::Open>(R"({"world": "w", "frame_window": 1})")).value();
  ASSERT_OK(client.Step("w", 5));
  for (int i = 0; i < 2; ++i) ASSERT_OK(session->NextFrame(std::chrono::minutes(1)));
  EXPECT_FALSE(client.Step("none").ok());
  EXPECT_FALSE(session->Submit(BatchOf(SpawnAt(1, 0))).get().ok());

  const std::string sheet = Scrape(url);
  for (const char* line :
       {R"(throng_tick_seconds_count{world="w"} 5)",
        R"(throng_phase_seconds_count{phase="steer"} 5)", R"(throng_agents{world="w"} 2)",
        "throng_streams 1", R"(throng_frames_total{world="w"} 2)",
        R"(throng_skipped_frames_total{world="w"} 4)",
        R"(throng_refusals_total{code="NOT_FOUND"} 1)",
        R"(throng_refusals_total{code="ALREADY_EXISTS"} 1)",
        R"(throng_storage_failing{world="w"} 0)"}) {
    EXPECT_THAT(sheet, HasSubstr(absl::StrCat("\n", line, "\n")));
  }
  ASSERT_OK(client.DeleteWorld("w"));
  EXPECT_THAT(Scrape(url), Not(HasSubstr("world=")));
}

TEST_F(Operating, HealthIsNotServingWhileRecoveringAndDraining) {
  server::SetLogLevel("off");
  const auto server = server::Server::Listen({.listen = "127.0.0.1:0"}).value();
  const client::Client client(server->address());
  EXPECT_THAT(client.CheckHealth(), FailsWith(Code::kUnavailable, "not serving"));
  EXPECT_THAT(client.CreateWorld("w"), FailsWith(Code::kUnavailable, "recovering"));
  ASSERT_OK(server->Recover());
  EXPECT_OK(client.CheckHealth());
  server->Drain();
  EXPECT_THAT(client.CheckHealth(), FailsWith(Code::kUnavailable, "not serving"));
  EXPECT_OK(client.CreateWorld("w"));
  EXPECT_THAT(client.Submit("w", Durable("")), FailsWith(Code::kFailedPrecondition, "--data-dir"));
  EXPECT_THAT(client.CreateWorld("v", Json<v1::WorldConfig>(R"({"record": true})")),
              FailsWith(Code::kFailedPrecondition, "--data-dir"));
}

TEST_F(Operating, TheCpuQuotaIsTheLowestOfTheGroupsAbove) {
  for (const char* path : {"proc/self", "sys/fs/cgroup/pod/own", "sys/fs/cgroup/cpu"})
    std::filesystem::create_directories(folder_.Path(path));
  folder_.Write("proc/self/cgroup", "0::/pod/own\n");
  folder_.Write("sys/fs/cgroup/pod/own/cpu.max", "max 100000\n");
  EXPECT_EQ(server::CpuQuota(folder_.Path("")), std::nullopt);
  folder_.Write("sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
  folder_.Write("sys/fs/cgroup/cpu.max", "800000 100000\n");
  EXPECT_EQ(server::CpuQuota(folder_.Path("")), 3);

  folder_.Write("proc/self/cgroup", "5:cpuset:/x\n4:cpu,cpuacct:/docker/abc\n");
  folder_.Write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  folder_.Write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(server::CpuQuota(folder_.Path("")), 1);
}

}  // namespace
}  // namespace throng::testing
