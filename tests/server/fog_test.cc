// Whatever a player asks, it learns nothing of an agent that its team does not see.

#include <cmath>
#include <map>
#include <set>

#include "support/token_server.h"
#include "throng/client/mirror.h"

namespace throng::testing {
namespace {

using Ids = std::set<uint64_t>;

// No tick, count or obstacle comes near these, so any such number in a message names an agent.
constexpr uint64_t kFirst = 1'000'000;
constexpr uint64_t kAgents = 70;
constexpr uint64_t kOwn = 4;  // The first so many are the player's.
constexpr uint32_t kTeam = 1;
constexpr float kExtent = 11;
constexpr int kTicks = 40;

void AddIds(const google::protobuf::Message& message, Ids& ids) {
  const google::protobuf::Reflection& read = *message.GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  read.ListFields(message, &fields);
  for (const auto* field : fields) {
    const bool many = field->is_repeated();
    for (int i = 0; i < (many ? read.FieldSize(message, field) : 1); ++i) {
      if (field->message_type() != nullptr) {
        AddIds(many ? read.GetRepeatedMessage(message, field, i) : read.GetMessage(message, field),
               ids);
      } else if (field->type() == google::protobuf::FieldDescriptor::TYPE_UINT64) {
        const uint64_t number =
            many ? read.GetRepeatedUInt64(message, field, i) : read.GetUInt64(message, field);
        if (number - kFirst < kAgents) ids.insert(number);
      }
    }
  }
}

Ids IdsIn(const google::protobuf::Message& message) {
  Ids ids;
  AddIds(message, ids);
  return ids;
}

struct Rules {
  const char* name;
  bool fog;
  uint32_t blocked_by;
};

class Fog : public TokenServer, public ::testing::WithParamInterface<Rules> {
 protected:
  Fog() {
    proto::Claims claims = ClaimsOf(proto::Role::kPlayer);
    claims.agents = {{kFirst, kFirst + kOwn - 1}};
    claims.radius = 1000;
    claims.team = kTeam;
    claims.fog = GetParam().fog;
    claims.sight_blocked_by = GetParam().blocked_by;
    player_ = client_.WithToken(Token(claims));
  }

  uint64_t Anyone() { return kFirst + random_.Below(kAgents); }
  uint64_t Stranger() { return kFirst + kOwn + random_.Below(kAgents - kOwn); }

  std::string Point() {
    const Vec2 point = random_.Within(kExtent);
    return absl::StrFormat(R"({"x": %g, "y": %g})", point.x, point.y);
  }

  std::string Order(uint64_t id) {
    const uint64_t target = kFirst + (id - kFirst + 1 + random_.Below(kAgents - 1)) % kAgents;
    return random_.OneOf(
        {absl::StrFormat(R"("pursue": {"agent": %d, "speed": 3, "range": 3})", target),
         absl::StrFormat(R"("follow": {"agent": %d, "speed": 3})", target),
         absl::StrFormat(R"("destination": {"position": %s, "speed": 3})", Point())});
  }

  std::string Spawn(uint64_t id) {
    const bool own = id < kFirst + kOwn;
    return absl::StrFormat(
        R"({"spawn": {"id": %d, "position": %s, "radius": 0.6, "team": %d, "sight_radius": 5,
            "hidden_from": %d, "contact_event_mask": 1, "sensor": {"radius": 2}, %s}})",
        id, Point(), own ? kTeam : random_.OneOf({0, 2}), own ? 0 : random_.OneOf({0, 0, 2, 4}),
        Order(id));
  }

  void Stir() {
    const uint64_t reborn = Stranger();
    const uint64_t ordered = Anyone();
    std::string commands = absl::StrFormat(
        R"({"update": {"id": %d, "hidden_from": %d}}, {"update": {"id": %d, "active": %s}},
           {"teleport": {"id": %d, "position": %s}}, {"update": {"id": %d, %s}}, {"despawn": {"id": %d}})",
        Stranger(), random_.OneOf({0, 2}), Stranger(), random_.OneOf({"true", "false"}), Anyone(),
        Point(), ordered, Order(ordered), reborn);
    if (dead_ != 0 && dead_ != reborn) commands += "," + Spawn(dead_);
    dead_ = reborn;
    ASSERT_OK(client_.Submit("w2", BatchOf(commands)));
  }

  // Goes by the admin's listing and lines of sight, and by nothing that serves a player.
  void StepAndLook() {
    tick_ = client_.Step("w2").value().tick();
    const std::vector<v1::Agent> all = client_.ListAgents("w2").value();
    v1::QueryBatch lines;
    for (const v1::Agent& agent : all) {
      if (agent.active()) active_[tick_].insert(agent.id());
      if (!agent.active() || (agent.hidden_from() >> kTeam & 1) != 0) {
        if ((agent.hidden_from() >> kTeam & 1) != 0) hidden_[tick_].insert(agent.id());
        continue;
      }
      if (!GetParam().fog || agent.team() == kTeam) seen_[tick_].insert(agent.id());
      for (const v1::Agent& own : std::span(all).first(kOwn)) {
        if (std::hypot(double{own.position().x()} - agent.position().x(),
                       double{own.position().y()} - agent.position().y()) > 5.0 + agent.radius())
          continue;
        v1::LineOfSight& line = *lines.add_queries()->mutable_line_of_sight();
        line.set_from_agent(own.id());
        line.set_to_agent(agent.id());
        line.set_blocked_by(GetParam().blocked_by);
      }
    }
    const v1::QueryBatchResult answers = client_.Query("w2", lines).value();
    for (int i = 0; i < lines.queries_size(); ++i) {
      if (answers.results(i).visible())
        seen_[tick_].insert(lines.queries(i).line_of_sight().to_agent());
    }
  }

  // One that has just gone, or gone and come anew, counts as it last was. Without fog, an id that
  // is not hidden is no secret.
  bool MayKnow(uint64_t id, uint64_t tick) {
    if (seen_[tick].contains(id)) return true;
    if (!active_[tick].contains(id) && seen_[tick - 1].contains(id)) return true;
    return !GetParam().fog && !hidden_[tick].contains(id) && !hidden_[tick - 1].contains(id);
  }

  // `known` has the agents of the stream's last frame.
  void Check(v1::Frame frame, Ids& known) {
    SCOPED_TRACE(frame.tick());
    for (const v1::Event& event : frame.events()) {
      for (const uint64_t id : IdsIn(event))
        EXPECT_TRUE(MayKnow(id, event.tick())) << event.DebugString();
    }
    for (const uint64_t id : frame.left()) EXPECT_TRUE(known.contains(id));
    for (const uint64_t id : frame.despawned()) {
      bool seen_going = false;
      for (uint64_t tick = frame.events_after(); tick < frame.tick(); ++tick)
        seen_going |= seen_[tick].contains(id) && !active_[tick + 1].contains(id);
      EXPECT_TRUE(seen_going) << id;
    }
    events_ += frame.events_size();
    pairs_ += frame.touching_pairs_size() + frame.sensed_pairs_size();
    frame.clear_events();
    frame.clear_left();
    frame.clear_despawned();
    known = {frame.agents().ids().begin(), frame.agents().ids().end()};
    EXPECT_EQ(known, seen_[frame.tick()]);
    EXPECT_EQ(IdsIn(frame), known);
  }

  std::unique_ptr<client::Session> JoinAsPlayer(const std::string& more = "") {
    return player_
        .Join(Json<v1::Open>(absl::StrFormat(
            R"({"world": "w2", "frame_window": 1, "view": {"around": {"agent": %d, "radius": 500},
                "columns": ["COLUMN_POSITION", "COLUMN_CONTACTS", "COLUMN_CONSTRAINT"]} %s})",
            kFirst, more)))
        .value();
  }

  void CheckQueries(client::Session& session) {
    const uint64_t tick = tick_ - random_.Below(std::min<uint64_t>(tick_, 5));
    auto batch = Json<v1::QueryBatch>(absl::StrFormat(
        R"({"vision": {"team": 2}, "queries": [
            {"overlap": {"circle": {"center": {}, "radius": 100}}},
            {"nearest": {"point": %s, "count": 5, "filter": {"enemies_of": 1}}},
            {"raycast": {"origin": %s, "direction": %s, "distance": 30, "radius": 2}}]})",
        Point(), Point(), Point()));
    for (v1::Query& query : *batch.mutable_queries()) query.set_tick(tick);
    batch.set_in_chunks(random_.Chance(0.5));
    for (const auto& answer :
         {player_.Query("w2", batch), player_.QueryOnce("w2", batch), session.Query(batch).get()})
      EXPECT_EQ(IdsIn(answer.value()), seen_[tick]);
  }

  void CheckOrdersAndListings() {
    const uint64_t target = Stranger();
    const auto chase = [&](uint64_t id) {
      v1::CommandResult result =
          player_
              .Submit("w2", BatchOf(absl::StrFormat(
                                R"({"pursue": {"ids": [%d], "pursue": {"agent": %d, "speed": 3}}})",
                                kFirst + 1, id)))
              .value();
      return result.SerializeAsString();
    };
    EXPECT_EQ(chase(target) == chase(kFirst + kAgents), !seen_[tick_].contains(target));
    const auto listed = player_.ListAgents("w2", {kFirst, kFirst + 1, kFirst + 2}).value();
    for (const v1::Agent& own : listed) {
      for (const uint64_t id : IdsIn(own))
        EXPECT_TRUE(GetParam().fog ? seen_[tick_].contains(id) : !hidden_[tick_].contains(id));
    }
    EXPECT_EQ(player_.GetWorld("w2")->agent_count(), 0);
  }

  Random random_{GetParam().blocked_by + (GetParam().fog ? 2 : 1)};
  client::Client player_ = client_;
  uint64_t tick_ = 0;
  uint64_t dead_ = 0;
  std::map<uint64_t, Ids> seen_, active_, hidden_;  // By tick.
  int events_ = 0;
  int pairs_ = 0;
};

TEST_P(Fog, AnAgentThatIsNotSeenIsInNothingThatThePlayerReceives) {
  ASSERT_OK(client_.CreateWorld(
      "w2", Json<v1::WorldConfig>(R"({"manual_step": true, "tick_rate": 5, "rewind_ticks": 5})")));
  for (int wall = 1; wall <= 5; ++wall) {
    ASSERT_OK(client_.Submit(
        "w2",
        BatchOf(absl::StrFormat(
            R"({"put_obstacle": {"id": %d, "collides_with": 0, "segment": {"a": %s, "b": %s}}})",
            wall, Point(), Point()))));
  }
  for (uint64_t id = kFirst; id < kFirst + kAgents; ++id)
    ASSERT_OK(client_.Submit("w2", BatchOf(Spawn(id))));
  StepAndLook();
  const auto session = JoinAsPlayer();
  Ids known;
  v1::Frame frame = Next(*session);
  Check(frame, known);
  while (tick_ < kTicks) {
    const uint64_t before = tick_;
    for (size_t ticks = 1 + random_.Below(4); ticks > 0; --ticks) {
      CheckOrdersAndListings();
      Stir();
      StepAndLook();
    }
    while (frame.tick() < tick_) Check(frame = Next(*session), known);
    CheckQueries(*session);
    Ids none;
    Check(Next(*JoinAsPlayer()), none);
    Check(Next(*JoinAsPlayer(absl::StrFormat(R"(, "resume": {"epoch": "%d", "after_tick": %d})",
                                             frame.epoch(), before))),
          none);
  }
  EXPECT_GT(events_, 200);
  EXPECT_GT(pairs_, 200);
  EXPECT_LT(seen_[tick_].size(), active_[tick_].size() - 5);
}

INSTANTIATE_TEST_SUITE_P(, Fog,
                         ::testing::Values(Rules{"Stealth", false, 0}, Rules{"Fog", true, 0},
                                           Rules{"FogAndWalls", true, 1}),
                         [](const auto& rules) { return rules.param.name; });

// The player's agent 1 is on team 1 and sees 3 far. Agent 2 is 5 away.
class TeamView : public TokenServer {
 protected:
  TeamView() {
    Do(R"({"update": {"id": 1, "team": 1, "sight_radius": 3, "contact_event_mask": 1}})");
  }

  void Do(const std::string& commands) {
    EXPECT_OK(client_.Submit("w", BatchOf(commands)));
    EXPECT_OK(client_.Step("w"));
  }

  static std::string TeamToken(bool fog) {
    proto::Claims claims = ClaimsOf(proto::Role::kPlayer);
    claims.team = 1;
    claims.fog = fog;
    return Token(claims);
  }

  auto JoinWith(const std::string& token, const std::string& view) {
    return client_.WithToken(token).Join(Json<v1::Open>(R"({"world": "w", "view": )" + view + "}"));
  }

  static constexpr char kAround[] = R"({"around": {"agent": 1, "radius": 8}})";
};

TEST_F(TeamView, NoViewLiftsTheFogOfAToken) {
  for (const char* view : {"{}", kAround, R"({"seen_by_team": 1})", R"({"for_team": 0})",
                           R"({"circle": {"center": {"x": 5}, "radius": 50}})"}) {
    EXPECT_THAT(Next(*JoinWith(TeamToken(true), view).value()).agents().ids(), ElementsAre(1));
  }
  EXPECT_THAT(JoinWith(TeamToken(true), R"({"seen_by_team": 2})"),
              FailsWith(Code::kPermissionDenied, "the token's team is 1"));
  EXPECT_THAT(JoinWith(TeamToken(false), R"({"seen_by_team": 1})"),
              FailsWith(Code::kPermissionDenied, "the token has no fog"));
  EXPECT_THAT(JoinWith(TeamToken(true), R"({"around": {"agent": 2, "radius": 1}})"),
              FailsWith(Code::kPermissionDenied, "agent 2"));

  const auto session = JoinWith(TeamToken(false), kAround).value();
  EXPECT_THAT(Next(*session).agents().ids(), ElementsAre(1, 2));
  ASSERT_OK(session->Renew(TeamToken(true)).get());
  ASSERT_OK(client_.Step("w"));
  EXPECT_THAT(Until(2, *session).agents().ids(), ElementsAre(1));
}

TEST_F(TeamView, BadTeamsAreRefusedByName) {
  const std::string admin = Token(proto::Role::kAdmin);
  EXPECT_THAT(JoinWith(admin, R"({"seen_by_team": 64})"),
              FailsWith(Code::kInvalidArgument, "seen_by_team is 64"));
  EXPECT_THAT(JoinWith(admin, R"({"sight_blocked_by": 1})"),
              FailsWith(Code::kInvalidArgument, "seen_by_team is not"));
  EXPECT_THAT(client_.Query("w", Json<v1::QueryBatch>(R"({"vision": {"fog": true}})")),
              FailsWith(Code::kInvalidArgument, "team is 0"));
  proto::Claims claims = ClaimsOf(proto::Role::kPlayer);
  claims.fog = true;
  EXPECT_THAT(proto::MintToken(claims, {kSecret}),
              FailsWith(Code::kInvalidArgument, "fog needs a team"));
  claims.role = proto::Role::kViewer;
  EXPECT_THAT(proto::MintToken(claims, {kSecret}),
              FailsWith(Code::kInvalidArgument, "only for a player"));
}

TEST_F(TeamView, ItHasTheObstaclesThatItsSightReaches) {
  Do(R"({"put_obstacle": {"id": 1, "circle": {"center": {"y": 3.5}, "radius": 1}}},
        {"put_obstacle": {"id": 2, "circle": {"center": {"y": -9}, "radius": 1}}})");
  const auto session = JoinWith(TeamToken(true), "{}").value();
  const v1::Frame first = Next(*session);
  ASSERT_THAT(first.obstacles(), SizeIs(1));
  EXPECT_EQ(first.obstacles(0).id(), 1);
  Do(R"({"teleport": {"id": 1, "position": {"y": -6}}})");
  const v1::Frame frame = Next(*session);
  EXPECT_THAT(frame.obstacles(), SizeIs(1));
  EXPECT_THAT(frame.removed_obstacles(), ElementsAre(1));
}

TEST_F(TeamView, AHiddenAgentLeavesNoTraceInContactsAndAPlayerStillSeesItself) {
  Do(R"({"update": {"id": 1, "hidden_from": 3}},
        {"update": {"id": 2, "hidden_from": 2, "position": {"x": 0.75}}})");
  constexpr char kView[] =
      R"({"around": {"agent": 1, "radius": 8}, "columns": ["COLUMN_CONTACTS", "COLUMN_CONSTRAINT"]})";
  const v1::Frame whole = Next(*JoinWith(Token(proto::Role::kPlayer), kView).value());
  EXPECT_THAT(whole.agents().agent_contacts(), ElementsAre(1, 1));
  EXPECT_THAT(whole.touching_pairs(), ElementsAre(1, 2));
  const v1::Frame frame = Next(*JoinWith(TeamToken(false), kView).value());
  EXPECT_THAT(frame.agents().agent_contacts(), ElementsAre(0));
  EXPECT_THAT(frame.agents().combined_normal_x(), ElementsAre(0));
  EXPECT_THAT(frame.agents().constraint_agent(), ElementsAre(0));
  EXPECT_THAT(frame.touching_pairs(), IsEmpty());
}

TEST_F(TeamView, AByteBudgetNeverDefersATeleportedAgent) {
  v1::Scenario field = Field(900);
  for (v1::Agent& agent : *field.mutable_agents())
    agent.mutable_desired_velocity()->set_y(static_cast<float>(agent.id() % 7));
  ASSERT_OK(client_.LoadScenario("w2", field));
  const auto session = Join(R"({"world": "w2", "view": {"circle": {"center": {}, "radius": 999},
      "delta": {"precision": 0.001, "packed": true, "frame_bytes": 128}}})");
  client::Mirror mirror;
  ASSERT_OK(mirror.Apply(Next(*session)));
  ASSERT_OK(client_.Submit("w2", BatchOf(R"({"teleport": {"id": 900, "position": {"x": 950}}})")));
  ASSERT_OK(client_.Step("w2"));
  ASSERT_OK(mirror.Apply(Next(*session)));
  EXPECT_EQ(mirror.agents().y(898), 0);
  EXPECT_NEAR(mirror.agents().x(899), 950, 0.01);
}

TEST_F(TeamView, AFrameNamesWhoWasTeleportedInTheTicksThatItSkips) {
  Do(R"({"put_link": {"id": 1, "start": {"x": 5}, "end": {"x": 50}}},
        {"put_link": {"id": 2, "start": {"y": 5}, "end": {"y": 50}, "seconds": 0.1}},
        {"spawn": {"id": 3, "position": {"y": 5}, "radius": 0.4}})");
  const auto session = Join(R"({"world": "w", "frame_window": 1})");
  Do(R"({"update": {"id": 1, "position": {"x": -3}}},
        {"move": {"ids": [2], "destination": {"position": {"x": 51}, "speed": 5, "navigate": true}}},
        {"move": {"ids": [3], "destination": {"position": {"y": 51}, "speed": 5, "navigate": true}}})");
  const uint64_t tick = client_.Step("w", 30).value().tick();
  EXPECT_THAT(Next(*session).teleported(), IsEmpty());
  const v1::Frame frame = Next(*session);
  ASSERT_EQ(frame.tick(), tick);
  EXPECT_GT(frame.agents().y(2), 45);
  EXPECT_THAT(frame.teleported(), ElementsAre(1, 2));
  ASSERT_OK(client_.Step("w"));
  EXPECT_THAT(Next(*session).teleported(), IsEmpty());
}

}  // namespace
}  // namespace throng::testing
