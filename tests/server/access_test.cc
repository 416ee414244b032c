// Every call and command, with every role and every kind of bad token, over TLS on both transports.

#include <jwt.h>

#include <set>

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "support/keys.h"
#include "support/live_server.h"
#include "throng/proto/token.h"

namespace throng::testing {
namespace {

using client::Client;

constexpr char kPlayerView[] = R"({"world": "w", "view": {"around": {"agent": 1, "radius": 10}}})";

// Signed as any backend would, without the project's own code.
std::string Signed(const std::string& claims, const std::string& key = kSecret,
                   jwt_alg_t algorithm = JWT_ALG_HS256) {
  jwt_t* jwt = nullptr;
  EXPECT_EQ(jwt_new(&jwt), 0);
  EXPECT_EQ(jwt_add_grants_json(jwt, claims.c_str()), 0) << claims;
  EXPECT_EQ(jwt_set_alg(jwt, algorithm,
                        key.empty() ? nullptr : reinterpret_cast<const unsigned char*>(key.data()),
                        key.size()),
            0);
  const std::unique_ptr<char, void (*)(void*)> token(jwt_encode_str(jwt), std::free);
  jwt_free(jwt);
  return token.get();
}

std::string ClaimsOf(const std::string& role, int seconds = 3600,
                     const std::string& worlds = R"(["w", "new*"])") {
  return absl::StrFormat(
      R"({"aud": ["game", "throng"], "exp": %d, "role": "%s", "worlds": %s, "agents": [1, "5-6"], "max_speed": 3, "radius": 10})",
      absl::ToUnixSeconds(absl::Now()) + seconds, role, worlds);
}

struct Attempt {
  std::string name;
  std::string roles;  // Who may: a for admin, u for authority, p for player and v for viewer.
  std::function<absl::Status(const Client&)> act;
  bool joins = false;  // It goes over WebSocket too.
};

#define CALL(name, roles, ...)                                                                \
  {                                                                                           \
#name, roles, [](const Client& c) { return absl::Status(StatusOf(c.name(__VA_ARGS__))); } \
  }

std::vector<Attempt> Calls() {
  return {
      CALL(GetServerInfo, "aupv"),
      CALL(ListWorlds, "aupv"),
      CALL(GetWorld, "aupv", "w"),
      CALL(GetWorld, "auv", "w", true),
      {"Query", "aupv", [](const Client& c) { return c.QueryOnce("w", {}).status(); }},
      {"StreamQuery", "aupv", [](const Client& c) { return c.Query("w", {}).status(); }},
      CALL(ListAgents, "aupv", "w", {1}),
      CALL(ListAgents, "auv", "w", {1, 2}),
      CALL(ListAgents, "auv", "w"),
      CALL(ListFlocks, "auv", "w"),
      CALL(ListAreas, "auv", "w"),
      CALL(ListLinks, "auv", "w"),
      CALL(ListGround, "auv", "w"),
      CALL(Submit, "aup", "w", {}),
      CALL(Step, "au", "w"),
      CALL(ListScheduled, "au", "w"),
      CALL(CancelScheduled, "au", "w"),
      CALL(Submit, "au", "w", Json<v1::CommandBatch>(R"({"cancel": {}})")),
      CALL(ExportSnapshot, "au", "w"),
      CALL(ListDepartures, "au", "w"),
      CALL(CloneWorld, "au", Json<v1::CloneWorldRequest>(R"({"world": "w", "name": "new5"})")),
      CALL(CloneWorld, "a",
           Json<v1::CloneWorldRequest>(R"({"world": "w", "name": "new6", "idle_seconds": 0})")),
      CALL(CloneWorld, "", Json<v1::CloneWorldRequest>(R"({"world": "w", "name": "far"})")),
      CALL(CloneWorld, "", Json<v1::CloneWorldRequest>(R"({"world": "other", "name": "new7"})")),
      CALL(Submit, "au", "w", BatchOf("", R"("travel": {"settle": {"state": 2}})")),
      CALL(CreateWorld, "a", "new"),
      CALL(LoadScenario, "a", "new2", {}),
      CALL(ImportSnapshot, "a", "new3", "x"),
      CALL(DeleteWorld, "a", "new"),
      CALL(BeginMove, "a", "new2", "x"),
      CALL(ExportMove, "a", "new2"),
      CALL(ImportMove, "a", "new4", "x"),
      CALL(AdvanceMove, "a", "new2", 1, v1::MOVE_STEP_COMMIT),
      CALL(KickPlayer, "au", "w", Json<v1::Kick>(R"({"subject": "nobody"})")),
      {"UpdateWorld", "au", [](const Client& c) { return c.SetPaused("w", true).status(); }},
      {"Watch", "aupv",
       [](const Client& c) {
         return c.Watch(Json<v1::WatchRequest>(kPlayerView))->Next().status();
       }},
      CALL(GetWorld, "", "other"),
      CALL(CreateWorld, "", "elsewhere"),
      CALL(Submit, "", "other", {})};
}

// The rest go both as a call and over a stream.
constexpr std::pair<const char*, const char*> kCommands[] = {
    {"aup", R"({"steer": {"ids": [1, 6], "velocities": [3, 0, 0, -3]}})"},
    {"au", R"({"steer": {"ids": [1, 2], "velocities": [1, 0, 1, 0]}})"},
    {"au", R"({"steer": {"ids": [1], "velocities": [3, 1]}})"},
    {"aup", R"({"move": {"ids": [1], "destination": {"position": {}, "speed": 3}}})"},
    {"au", R"({"move": {"ids": [1], "destination": {"position": {}, "speed": 4}}})"},
    {"au", R"({"move": {"ids": [7], "destination": {"position": {}, "speed": 1}}})"},
    {"au", R"({"move": {"ids": [1], "speeds": [4], "destination": {"position": {}}}})"},
    {"aup", R"({"update": {"id": 1, "desired_velocity": {}}})"},
    {"aup", R"({"update": {"id": 1, "destination": {"position": {}, "speed": 1}}})"},
    {"au", R"({"update": {"id": 1, "desired_velocity": {"y": 4}}})"},
    {"au", R"({"update": {"id": 1, "destination": {"position": {}, "speed": 4}}})"},
    {"au", R"({"update": {"id": 1, "position": {}}})"},
    {"au", R"({"update": {"id": 1, "velocity": {}}})"},
    {"au", R"({"update": {"id": 1, "direct_control": false}})"},
    {"aup", R"({"update": {"id": 1, "follow": {"agent": 2, "speed": 1}}})"},
    {"au", R"({"update": {"id": 1, "follow": {"agent": 2, "speed": 4}}})"},
    {"au", R"({"teleport": {"id": 1, "position": {}}})"},
    {"au", R"({"spawn": {"id": 5, "position": {}, "radius": 1}})"},
    {"au", R"({"despawn": {"id": 5}})"},
    {"au", R"({"update_settings": {}})"},
    {"au", R"({"reset_settings": {}})"},
    {"au", R"({"put_obstacle": {"id": 1, "circle": {"center": {"y": 50}, "radius": 1}}})"},
    {"au", R"({"set_cells": {"id": 1, "solid": true}})"},
    {"au", R"({"remove_obstacle": {"id": 1}})"},
    {"au", R"({"put_area": {"id": 1, "polygon": {"points": [{}, {"x": 1}, {"y": 1}]}}})"},
    {"au", R"({"remove_area": {"id": 1}})"},
    {"au", R"({"put_link": {"id": 1, "start": {}, "end": {"x": 9}}})"},
    {"au", R"({"remove_link": {"id": 1}})"},
    {"au", R"({"update": {"id": 1, "z": 4}})"},
    {"aup",
     R"({"move": {"ids": [1], "append": true, "destination": {"position": {}, "speed": 3}}})"},
    {"aup", R"({"face": {"ids": [1], "direction": {"x": 1}, "while_moving": true}})"},
    {"au", R"({"face": {"ids": [2], "direction": {"x": 1}}})"},
    {"au", R"({"face": {"ids": [1], "agent": 2}})"},
    {"aup", R"({"pursue": {"ids": [1], "pursue": {"agent": 2, "speed": 1, "range": 99}}})"},
    {"au", R"({"pursue": {"ids": [7], "pursue": {"agent": 2, "speed": 1}}})"},
    {"au", R"({"pursue": {"ids": [1], "pursue": {"agent": 2, "speed": 4}}})"},
    {"au", R"({"pursue": {"ids": [1], "speeds": [4], "pursue": {"agent": 2, "speed": 1}}})"},
    {"au", R"({"update": {"id": 1, "pursue": {"agent": 2, "speed": 1,
                                             "afterwards": {"position": {}, "speed": 4}}}})"},
    {"au", R"({"displace": {"ids": [1], "offset": {}}})"},
    {"au", R"({"build": {"obstacle": {"id": 2, "circle": {"center": {"y": 60}, "radius": 1}}}})"},
    {"aup", R"({"update": {"id": 1, "pursue": {"agent": 2, "speed": 1, "range": 99}}})"},
    {"au", R"({"update": {"id": 6, "wander": {"center": {}, "radius": 1, "speed": 1}}})"},
    {"au", R"({"update": {"id": 1, "team": 1}})"},
    {"au", R"({"update": {"id": 1, "hold": false}})"},
    {"au", R"({"update": {"id": 1, "speed_scale": 1}})"},
    {"au", R"({"update": {"id": 1, "heading": 1}})"},
    {"au", R"({"update": {"id": 1, "turn_rate": 1}})"},
    {"au", R"({"update": {"id": 1, "max_acceleration": 1}})"},
    {"au", R"({"update": {"id": 1, "sensor": {}}})"},
    {"au", R"({"update": {"id": 1, "kind": 1}})"},
    {"au", R"({"update": {"id": 1, "max_speed": 9}})"},
    {"au", R"({"update": {"id": 1, "hidden_from": 0}})"},
    {"au", R"({"update": {"id": 1, "sight_radius": 9}})"},
    {"au", R"({"update": {"id": 1, "data": ""}})"},
    {"au", R"({"put_flock": {"id": 1, "neighbor_radius": 1, "speed": 1}})"},
    {"au", R"({"remove_flock": {"id": 1}})"}};

constexpr std::pair<const char*, const char*> kQueries[] = {
    {"aupv", R"({"raycast": {"origin": {"x": -9}, "direction": {"x": 5}, "distance": 18}})"},
    {"auv", R"({"raycast": {"origin": {}, "direction": {"x": 1}, "distance": 11}})"},
    {"auv", R"({"raycast": {"origin": {"x": 11}, "direction": {"x": -1}, "distance": 2}})"},
    {"auv", R"({"raycast": {"origin": {}, "direction": {"x": 1}, "distance": 1, "radius": 11}})"},
    {"aupv", R"({"overlap": {"circle": {"center": {"x": 4}, "radius": 5}}})"},
    {"auv", R"({"overlap": {"circle": {"center": {"x": 4}, "radius": 7}}})"},
    {"aupv",
     R"({"overlap": {"rectangle": {"low": {"x": -6, "y": -6}, "high": {"x": 6, "y": 6}}}})"},
    {"auv", R"({"overlap": {"rectangle": {"low": {"x": -8, "y": -8}, "high": {}}}})"},
    {"aupv", R"({"nearest": {"point": {}}})"},
    {"auv", R"({"path": {"start": {}, "goal": {}, "radius": 1}})"},
    {"aupv", R"({"free_place": {"near": {"x": 8}, "radius": 1}})"},
    {"auv", R"({"free_place": {"near": {"x": 8}, "radius": 3}})"},
    {"auv", R"({"free_place": {"near": {}, "radius": 1, "max_distance": 10}})"},
    {"auv", R"({"random_place": {"near": {}, "radius": 1, "distance": 1}})"},
    {"auv", R"({"mesh": {"near": {}, "radius": 1, "distance": 1}})"},
    {"aupv",
     R"({"overlap": {"sector": {"center": {}, "radius": 9, "direction": {"x": 1}, "half_angle": 1}}})"},
    {"auv",
     R"({"overlap": {"sector": {"center": {}, "radius": 11, "direction": {"x": 1}, "half_angle": 1}}})"},
    {"aupv", R"({"nearest": {"point": {}, "filter": {"enemies_of": 1}}})"},
    {"auv", R"({"nearest_enemy": {"agents": [1], "max_distance": 1}})"},
    {"aupv", R"({"line_of_sight": {"from_point": {"x": -9}, "to_point": {"x": 9}}})"},
    {"auv", R"({"line_of_sight": {"from_point": {"x": -11}, "to_point": {}}})"},
    {"auv", R"({"line_of_sight": {"from_point": {}, "to_point": {"x": 11}}})"},
    {"auv", R"({"line_of_sight": {"from_agent": 2, "to_point": {}}})"},
    {"auv", R"({"line_of_sight": {"from_point": {}, "to_agent": 2}})"},
    {"auv", R"({"route": {"agent": 1}})"},
    {"aupv", R"({"areas_and_links": {"circle": {"center": {"x": 4}, "radius": 5}}})"},
    {"auv", R"({"areas_and_links": {"circle": {"center": {"x": 4}, "radius": 7}}})"},
    {"auv", R"({"nearest": {"point": {}, "max_distance": 11}})"}};

constexpr std::pair<const char*, const char*> kViews[] = {
    {"aupv", R"({"around": {"agent": 5, "radius": 9}, "margin": 1})"},
    {"auv", R"({"around": {"agent": 1, "radius": 9}, "margin": 2})"},
    {"auv", R"({"around": {"agent": 2, "radius": 1}})"},
    {"auv", R"({"circle": {"center": {}, "radius": 1}})"},
    {"auv", R"({"around": {"agent": 1, "radius": 1}, "seen_by_team": 1})"},
    {"auv", R"({"around": {"agent": 1, "radius": 1}, "for_team": 1})"},
    {"auv", R"({"omit_agents": true})"}};

Attempt Opened(const std::string& roles, const std::string& open) {
  return {"Join", roles, [=](const Client& c) { return c.Join(Json<v1::Open>(open)).status(); },
          true};
}

template <typename Act>
Attempt Joined(const std::string& name, const std::string& roles, Act act) {
  return {name, roles,
          [act](const Client& client) {
            const auto session = client.Join(Json<v1::Open>(kPlayerView));
            return session.ok() ? act(**session).get().status() : session.status();
          },
          true};
}

std::vector<Attempt> Attempts() {
  std::vector<Attempt> all = Calls();
  all.push_back(Opened("aupv", kPlayerView));
  all.push_back(Opened("auv", R"({"world": "w"})"));
  all.push_back(Opened("", R"({"world": "other"})"));
  all.push_back(
      Opened("au", absl::StrReplaceAll(kPlayerView, {{"}}}", R"(}}, "presence": true})"}})));
  for (const auto& [roles, text] : kCommands) {
    const v1::CommandBatch batch = BatchOf(text);
    all.push_back({text, roles, [=](const Client& c) { return c.Submit("w", batch).status(); }});
    all.push_back(Joined(text, roles, [=](client::Session& s) { return s.Submit(batch); }));
  }
  all.push_back(CALL(Submit, "au", "w", BatchOf("", R"("tick": 9999)")));
  for (const auto& [roles, text] : kQueries) {
    v1::QueryBatch batch;
    *batch.add_queries() = Json<v1::Query>(text);
    all.push_back({text, roles, [=](const Client& c) { return c.Query("w", batch).status(); }});
    all.push_back({text, roles, [=](const Client& c) { return c.QueryOnce("w", batch).status(); }});
    all.push_back(Joined(text, roles, [=](client::Session& s) { return s.Query(batch); }));
  }
  for (const auto& [roles, text] : kViews) {
    const auto watch =
        Json<v1::WatchRequest>(absl::StrCat(R"({"world": "w", "view": )", text, "}"));
    all.push_back({text, roles, [=](const Client& c) { return c.Watch(watch)->Next().status(); }});
    all.push_back(Joined(text, roles, [=](client::Session& s) { return s.SetView(watch.view()); }));
  }
  return all;
}

class Access : public LiveServer {
 protected:
  void Start(const server::ServerLimits& limits = {.max_player_requests_per_second = 10'000,
                                                   .max_player_streams = 1000},
             const std::string& client_ca = "") {
    for (const char* name : {"server", "backend"}) MakeCertificate(folder_, name);
    ASSERT_EQ(Execute({"openssl", "pkey", "-pubout", "-in", folder_.Path("backend.key"), "-out",
                       folder_.Path("public")})
                  .status,
              0);
    Restart(limits, {.credentials = {folder_.Path("server.crt"),
                                     folder_.Path("server.key"),
                                     client_ca,
                                     {folder_.Write("secret", std::string(kSecret) + "\r\n")},
                                     {folder_.Path("public")}},
                     .websocket_listen = "127.0.0.1:0"});
    client::ClientOptions options{.tls = client::Tls{folder_.Read("server.crt"),
                                                     folder_.Read("backend.crt"),
                                                     folder_.Read("backend.key")}};
    client_ = Client(server_->address(), options);
    options.websocket = "wss://" + server_->websocket_address();
    over_websocket_ = Client(server_->address(), options);
    admin_ = client_.WithToken(Signed(ClaimsOf("admin", 3600, R"("*")")));
    for (const char* world : {"w", "other"}) {
      ASSERT_OK(admin_.LoadScenario(
          world, Json<v1::Scenario>(R"({"world": {"manual_step": true}, "agents": [
          {"id": 1, "position": {}, "radius": 0.4}, {"id": 2, "position": {"x": 10.6}, "radius": 0.4}]})")));
    }
  }

  Client As(const std::string& role) const { return client_.WithToken(Signed(ClaimsOf(role))); }

  const Folder folder_;
  Client admin_ = client_;
  Client over_websocket_ = client_;
};

TEST_F(Access, EveryCallAndCommandIsAllowedToJustItsRoles) {
  Start();
  const std::string admin = ClaimsOf("admin");
  const auto changed = [&](const char* from, const char* to) {
    return Signed(absl::StrReplaceAll(admin, {{from, to}}));
  };
  const std::vector<std::pair<std::string, std::string>> bad_tokens = {
      {"missing", ""},
      {"malformed", "a.b.c"},
      {"expired", Signed(ClaimsOf("admin", -1))},
      {"wrongly signed", Signed(admin, std::string(40, 'x'))},
      {"alg: none", Signed(admin, "", JWT_ALG_NONE)},
      {"unsigned", Signed(admin).substr(0, Signed(admin).rfind('.') + 1)},
      {"a MAC with the public key", Signed(admin, folder_.Read("public"))},
      {"signed by another key", Signed(admin, folder_.Read("server.key"), JWT_ALG_ES256)},
      {"for another audience", changed("throng", "shop")},
      {"without expiry", changed("exp", "iat")},
      {"not yet valid", changed(R"("radius": 10)", R"("nbf": 1e11)")},
      {"of no role", changed("admin", "root")},
      {"of no world", Signed(ClaimsOf("admin", 60, "[]"))}};
  const std::vector<std::pair<char, std::string>> tokens = {
      {'v', Signed(ClaimsOf("viewer"))},
      {'p', Signed(ClaimsOf("player"))},
      {'u', Signed(ClaimsOf("authority"))},
      {'a', Signed(admin, folder_.Read("backend.key"), JWT_ALG_ES256)}};
  const auto check = [&](const Attempt& attempt, const Client& client) {
    for (const auto& [what, token] : bad_tokens) {
      ASSERT_EQ(attempt.act(client.WithToken(token)).code(), Code::kUnauthenticated)
          << attempt.name << ", " << what;
    }
    for (const auto& [role, token] : tokens) {
      const absl::Status status = attempt.act(client.WithToken(token));
      EXPECT_FALSE(absl::IsUnauthenticated(status) || absl::IsUnavailable(status) ||
                   absl::IsResourceExhausted(status))
          << status;
      EXPECT_EQ(!absl::IsPermissionDenied(status), attempt.roles.find(role) != std::string::npos)
          << attempt.name << " as " << role << ": " << status;
    }
  };

  std::set<std::string> tried;
  for (const Attempt& attempt : Attempts()) {
    tried.insert(attempt.name);
    ASSERT_NO_FATAL_FAILURE(check(attempt, client_));
    SCOPED_TRACE("over WebSocket");
    if (attempt.joins) {
      ASSERT_NO_FATAL_FAILURE(check(attempt, over_websocket_));
    }
  }

  for (const auto* file :
       {v1::GetWorldRequest::descriptor()->file(), v1::Open::descriptor()->file(),
        v1::BeginMoveRequest::descriptor()->file()}) {
    for (int i = 0; i < file->service(0)->method_count(); ++i)
      EXPECT_THAT(tried, Contains(file->service(0)->method(i)->name()));
  }
  for (const auto* kinds :
       {v1::Command::descriptor()->oneof_decl(0), v1::Query::descriptor()->oneof_decl(0)}) {
    for (int i = 0; i < kinds->field_count(); ++i)
      EXPECT_THAT(tried, Contains(::testing::StartsWith("{\"" + kinds->field(i)->name() + "\"")));
  }
}

TEST_F(Access, APlayerLearnsOfNothingBeyondItsRadiusOrItsWorlds) {
  Start();
  const Client player = As("player");
  EXPECT_THAT(player.ListWorlds()->worlds(), SizeIs(1));
  const auto nearest =
      Json<v1::QueryBatch>(R"({"queries": [{"nearest": {"point": {"x": 9}, "count": 5}}]})");
  EXPECT_THAT(player.Query("w", nearest)->results(0).hits(), IsEmpty());

  const auto session = player.Join(Json<v1::Open>(kPlayerView)).value();
  for (const auto& [x, seen] : {std::pair(10.3, 2), {10.6, 1}}) {
    ASSERT_OK(admin_.Submit(
        "w", BatchOf(absl::StrFormat(R"({"teleport": {"id": 2, "position": {"x": %g}}})", x))));
    EXPECT_EQ(Until(admin_.Step("w")->tick(), *session).agent_count(), seen);
  }
}

TEST_F(Access, AViewersAnswerInChunksHasALimit) {
  Start();
  ASSERT_OK(admin_.LoadScenario("new", Field(1000)));
  v1::QueryBatch batch;
  for (int i = 0; i < 140; ++i)
    *batch.add_queries() = Json<v1::Query>(R"({"nearest": {"point": {}, "count": 1000}})");
  const auto hits = [&](const Client& caller) {
    const v1::QueryBatchResult answer = caller.Query("new", batch).value();
    int total = 0;
    for (const v1::QueryResult& result : answer.results()) total += result.hits_size();
    return total;
  };
  EXPECT_EQ(hits(As("viewer")), 131'072);
  EXPECT_EQ(hits(As("authority")), 140'000);
}

TEST_F(Access, APlayerCanNeitherPoseAsAnotherClientNorMakeTheWorldForgetOne) {
  Start({.max_remembered_clients = 20});
  const auto from = [](const std::string& id) {
    return BatchOf("", R"("sequence": 1, "client_id": ")" + id + "\"");
  };
  const Client player = As("player");
  ASSERT_OK(player.Submit("w", from("backend")));
  EXPECT_FALSE(admin_.Submit("w", from("backend"))->duplicate());
  EXPECT_TRUE(player.Submit("w", from("backend"))->duplicate());
  const Client other =
      client_.WithToken(Signed(absl::StrReplaceAll(ClaimsOf("player"), {{"[1, ", "["}})));
  ASSERT_OK(other.Submit("w", from("own")));
  for (int id = 0; id < 40; ++id) ASSERT_OK(player.Submit("w", from(std::to_string(id))));
  EXPECT_TRUE(other.Submit("w", from("own"))->duplicate());
  EXPECT_TRUE(admin_.Submit("w", from("backend"))->duplicate());
}

TEST_F(Access, APlayerHasOneAllowanceOverAllItsConnections) {
  Start({.max_player_requests_per_second = 5, .max_player_streams = 1});
  const auto only = As("player").Join(Json<v1::Open>(kPlayerView)).value();
  const Client again = As("player").WithOwnConnection();
  EXPECT_THAT(again.Join(Json<v1::Open>(kPlayerView)),
              FailsWith(Code::kResourceExhausted, "max_player_streams is 1"));
  for (int i = 0; i < 4; ++i) ASSERT_OK(again.Submit("w", {}));
  EXPECT_THAT(only->Submit({}).get(),
              FailsWith(Code::kResourceExhausted, "max_player_requests_per_second is 5"));
  EXPECT_OK(admin_.Submit("w", {}));
}

TEST_F(Access, PlayersAndViewersCannotFillAWorldsQueueOrTheServersStreams) {
  Start({.max_queued_commands = 8, .max_viewer_streams = 1, .max_guest_bytes = 100});
  const auto exhausted = [](const char* text) { return FailsWith(Code::kResourceExhausted, text); };
  const Client player = As("player");
  EXPECT_THAT(player.Submit("w", BatchOf("", R"("client_id": ")" + std::string(100, 'x') + "\"")),
              exhausted("max_guest_bytes is 100"));
  for (int i = 0; i < 4; ++i) ASSERT_OK(player.Submit("w", {}));
  EXPECT_THAT(player.Submit("w", {}), exhausted("half of max_queued_commands"));
  EXPECT_OK(admin_.Submit("w", {}));
  ASSERT_OK(admin_.Step("w"));
  EXPECT_OK(player.Submit("w", {}));

  const auto only = As("viewer").Join(Json<v1::Open>(kPlayerView)).value();
  EXPECT_THAT(As("viewer").Join(Json<v1::Open>(kPlayerView)), exhausted("max_viewer_streams is 1"));
}

TEST_F(Access, AStreamEndsWhenItsTokenExpiresAndASessionGoesOnWithTheNext) {
  Start();
  const std::string brief = Signed(ClaimsOf("viewer", 3));
  std::atomic<int> asked = 0;
  const Client renewing(server_->address(),
                        {.tls = client::Tls{folder_.Read("server.crt")}, .token = [&] {
                           return asked++ == 0 ? brief : Signed(ClaimsOf("viewer"));
                         }});
  const auto renewed = renewing.Join(Json<v1::Open>(kPlayerView)).value();
  const auto ending = client_.WithToken(brief).Join(Json<v1::Open>(kPlayerView)).value();
  Next(*ending);
  EXPECT_THAT(ending->NextFrame(std::chrono::minutes(1)),
              FailsWith(Code::kUnauthenticated, "expired"));
  Next(*renewed);
  EXPECT_TRUE(Next(*renewed).first());
}

TEST_F(Access, MutualTlsAdmitsOnlyCertificatesOfItsAuthority) {
  Start({}, folder_.Path("backend.crt"));
  const auto reach = [&](std::optional<client::Tls> tls) {
    const std::string url = (tls ? "wss://" : "ws://") + server_->websocket_address();
    const Client client(server_->address(), {.tls = tls, .websocket = url});
    const Code joined = client.WithToken(Signed(ClaimsOf("viewer")))
                            .Join(Json<v1::Open>(kPlayerView))
                            .status()
                            .code();
    EXPECT_EQ(client.CheckHealth().code(), joined);
    return joined;
  };
  const std::string authority = folder_.Read("server.crt");
  EXPECT_EQ(reach({{authority, folder_.Read("backend.crt"), folder_.Read("backend.key")}}),
            Code::kOk);
  EXPECT_EQ(reach(std::nullopt), Code::kUnavailable);
  EXPECT_EQ(reach({{authority}}), Code::kUnavailable);
  EXPECT_EQ(reach({{authority, authority, folder_.Read("server.key")}}), Code::kUnavailable);
  EXPECT_EQ(reach({{folder_.Read("backend.crt"), folder_.Read("backend.crt"),
                    folder_.Read("backend.key")}}),
            Code::kUnavailable);
}

}  // namespace
}  // namespace throng::testing
