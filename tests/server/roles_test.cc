// Every call and command, with every role and every kind of bad token, over TLS on both transports.

#include <set>

#include "absl/strings/str_replace.h"
#include "support/tls_server.h"

namespace throng::testing {
namespace {

using client::Client;
using Roles = TlsServer;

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
           Json<v1::CloneWorldRequest>(
               R"({"world": "w", "name": "new6", "idle_timeout_seconds": 0})")),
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

TEST_F(Roles, EveryCallAndCommandIsAllowedToJustItsRoles) {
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

}  // namespace
}  // namespace throng::testing
