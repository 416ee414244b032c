// A session with a random view, on a connection that breaks, beside one that sees every tick whole.

#include "throng/client/mirror.h"

#include <map>
#include <set>

#include "google/protobuf/util/message_differencer.h"
#include "support/live_server.h"
#include "support/relay.h"

namespace throng::testing {
namespace {

using google::protobuf::util::MessageDifferencer;

constexpr uint64_t kIds = 150;
constexpr float kExtent = 9;

// Agents this near to an edge may fall on either side by rounding.
constexpr double kDoubt = 1e-3;

// One tick in full.
struct Truth {
  client::Mirror all;
  v1::Frame frame;
  std::set<uint64_t> despawned;
};

// How far an agent is outside the view's region; infinite if it is not there or on another layer.
double Outside(const v1::View& view, const client::Mirror& centered_on, const client::Mirror& world,
               uint64_t id) {
  const v1::AgentColumns& agents = world.agents();
  const std::optional<int> row = world.Find(id);
  if (!row || (view.has_layers() && (agents.layer(*row) & view.layers()) == 0)) return INFINITY;
  const double x = agents.x(*row);
  const double y = agents.y(*row);
  double distance = -INFINITY;
  if (view.has_circle()) {
    const v1::Circle& circle = view.circle();
    distance = std::hypot(x - circle.center().x(), y - circle.center().y()) - circle.radius();
  } else if (view.has_rectangle()) {
    const v1::Rectangle& box = view.rectangle();
    distance = std::hypot(std::max({box.low().x() - x, x - box.high().x(), 0.0}),
                          std::max({box.low().y() - y, y - box.high().y(), 0.0}));
  } else if (view.has_around()) {
    const std::optional<int> own = centered_on.Find(view.around().agent());
    if (!own) return INFINITY;
    distance = std::hypot(x - centered_on.agents().x(*own), y - centered_on.agents().y(*own)) -
               view.around().radius();
  }
  return distance - agents.radius(*row);
}

class MirrorTest : public LiveServer, public ::testing::WithParamInterface<int> {
 protected:
  void SetUp() override {
    ASSERT_OK(client_.CreateWorld(
        "w", Json<v1::WorldConfig>(R"({"manual_step": true, "diagnostics": true})")));
    v1::Open open;
    open.set_world("w");
    for (int column = 1; column <= v1::Column_MAX; ++column)
      open.mutable_view()->add_columns(static_cast<v1::Column>(column));
    reference_ = client_.Join(open).value();
    Record({});
    *open.mutable_view() = views_[0] = AnyView();
    session_ = client::Client(relay_.address()).Join(open).value();
  }

  void Put(Vec2 value, v1::Vec2* out) {
    out->set_x(value.x);
    out->set_y(value.y);
  }

  v1::View AnyView() {
    v1::View view;
    const Vec2 center = random_.Within(kExtent);
    const float size = random_.Between(2, kExtent);
    switch (random_.Below(5)) {
      case 0:
        break;
      case 1:
        Put(center, view.mutable_circle()->mutable_center());
        view.mutable_circle()->set_radius(size);
        break;
      case 2:
        Put(center - Vec2{size, 3}, view.mutable_rectangle()->mutable_low());
        Put(center + Vec2{size, 3}, view.mutable_rectangle()->mutable_high());
        break;
      default:
        view.mutable_around()->set_agent(AnyId());
        view.mutable_around()->set_radius(size);
    }
    view.set_margin(random_.OneOf({0.0F, 0.5F}));
    if (random_.Chance(0.3F)) view.set_layers(2);
    if (random_.Chance(0.75F))
      view.mutable_delta()->set_precision(random_.OneOf({1e-4, 0.01, 1.0}));
    if (view.has_delta()) view.mutable_delta()->set_packed(random_.Chance(0.6F));
    view.add_columns(v1::COLUMN_POSITION);
    for (int column = 2; column <= v1::Column_MAX; ++column) {
      if (random_.Chance(0.4F)) view.add_columns(static_cast<v1::Column>(column));
    }
    return view;
  }

  // Spread over all eight bytes.
  uint64_t AnyId() { return (1 + random_.Below(kIds)) * 0x0123456789ABCDEF; }

  void Tick() {
    v1::CommandBatch batch;
    std::set<uint64_t> despawned;
    std::set<uint64_t> named;
    for (int i = truths_.size() == 1 ? 200 : 4; i > 0; --i) {
      const uint64_t id = AnyId();
      if (!named.insert(id).second) continue;
      const bool present = truths_.back().all.Find(id).has_value();
      if (present && random_.Chance(0.5F)) {
        v1::Teleport& teleport = *batch.add_commands()->mutable_teleport();
        teleport.set_id(id);
        Put(random_.Within(kExtent), teleport.mutable_position());
        continue;
      }
      if (present) {
        batch.add_commands()->mutable_despawn()->set_id(id);
        despawned.insert(id);
        if (random_.Chance(0.7F)) continue;
      }
      v1::Agent& agent = *batch.add_commands()->mutable_spawn();
      agent.set_id(id);
      Put(random_.Within(kExtent), agent.mutable_position());
      Put(random_.Within(random_.OneOf({0.0F, 2.0F})), agent.mutable_desired_velocity());
      agent.set_radius(random_.OneOf({0.3F, 0.4F, 1.2F}));
      agent.set_layer(random_.OneOf({1, 2}));
      agent.set_contact_event_mask(3);
      agent.set_team(id % 3);
      agent.set_kind(truths_.size());
      agent.set_data(std::string(truths_.size() % (kMaxDataBytes + 1), static_cast<char>(id)));
    }
    ASSERT_OK(client_.Submit("w", batch));
    ASSERT_OK(client_.Step("w"));
    Record(despawned);
  }

  void Record(const std::set<uint64_t>& despawned) {
    Truth truth{truths_.empty() ? client::Mirror() : truths_.back().all, Next(*reference_),
                despawned};
    ASSERT_OK(truth.all.Apply(truth.frame));
    truths_.push_back(truth);
  }

  void CatchUp(uint64_t sequence = 0) {
    while (!HasFatalFailure() && (mirror_.tick() + 1 < truths_.size() || sequence_ < sequence)) {
      const v1::Frame frame = Next(*session_);
      ASSERT_EQ(frame.sequence(), ++sequence_);
      const v1::View& view = std::prev(views_.upper_bound(sequence_))->second;
      SCOPED_TRACE(absl::StrFormat("tick %d, view %s", frame.tick(), proto::ToJson(view)));
      const client::Mirror before = mirror_;
      ASSERT_EQ(frame.events_after(), before.tick());
      ASSERT_OK(mirror_.Apply(frame));
      CheckAgents(view, before, frame.first() || views_.contains(sequence_));
      CheckTurnover(before, frame.first());
      CheckEvents(view, frame);
    }
  }

  void CheckAgents(const v1::View& view, const client::Mirror& before, bool fresh) {
    const client::Mirror& all = truths_[mirror_.tick()].all;
    for (const uint64_t id : all.agents().ids()) {
      const double outside = Outside(view, all, all, id);
      const double stays_within = before.Find(id) && !fresh ? view.margin() : 0;
      ASSERT_TRUE(mirror_.Find(id) ? outside < view.margin() + kDoubt
                                   : outside > stays_within - kDoubt)
          << id;
    }
    const auto* reflection = v1::AgentColumns::GetReflection();
    std::vector<const google::protobuf::FieldDescriptor*> fields;
    reflection->ListFields(mirror_.agents(), &fields);
    ASSERT_TRUE(fields.empty() || fields.size() > static_cast<size_t>(view.columns_size()));
    for (const auto* field : fields) {
      const std::string& name = field->name();
      const double steps = name == "vx" || name == "vy"
                               ? 10
                               : name == "x" || name == "y" || name.starts_with("moved");
      const double step = name == "heading" ? 0.01 : steps * view.delta().precision();
      ASSERT_EQ(reflection->FieldSize(mirror_.agents(), field), mirror_.agents().ids_size())
          << name;
      for (int row = 0; row < mirror_.agents().ids_size(); ++row) {
        const int true_row = all.Find(mirror_.agents().ids(row)).value();
        if (steps > 0 || name == "heading") {
          ASSERT_NEAR(reflection->GetRepeatedFloat(mirror_.agents(), field, row),
                      reflection->GetRepeatedFloat(all.agents(), field, true_row),
                      view.has_delta() ? step / 2 + 4e-6 : 0)
              << name;
        } else {
          ASSERT_EQ(
              comparator_.Compare(mirror_.agents(), all.agents(), field, row, true_row, nullptr),
              comparator_.SAME)
              << name;
        }
      }
    }
  }

  // After a reconnect, an agent that had left the view before its despawn is only known to have
  // left.
  void CheckTurnover(const client::Mirror& before, bool resumed) {
    std::set<uint64_t> ids(before.agents().ids().begin(), before.agents().ids().end());
    std::set<uint64_t> despawned;
    for (uint64_t tick = before.tick() + 1; tick <= mirror_.tick(); ++tick)
      despawned.insert(truths_[tick].despawned.begin(), truths_[tick].despawned.end());
    for (const uint64_t id : mirror_.despawned())
      ASSERT_TRUE(ids.erase(id) == 1 && despawned.contains(id));
    for (const uint64_t id : mirror_.left())
      ASSERT_TRUE(ids.erase(id) == 1 && (resumed || !despawned.contains(id)));
    for (const uint64_t id : mirror_.entered()) ASSERT_TRUE(ids.insert(id).second);
    ASSERT_THAT(mirror_.agents().ids(), ::testing::ElementsAreArray(ids));
  }

  void CheckEvents(const v1::View& view, const v1::Frame& frame) {
    auto heard = frame.events().begin();
    for (uint64_t tick = frame.events_after() + 1; tick <= frame.tick(); ++tick) {
      const Truth& now = truths_[tick];
      const client::Mirror& earlier = truths_[tick - 1].all;
      const client::Mirror& centered_on = now.all.Find(view.around().agent()) ? now.all : earlier;
      for (const v1::Event& event : now.frame.events()) {
        double outside = INFINITY;
        for (const uint64_t id : {event.agent(), event.other()}) {
          const bool gone =
              event.kind() == v1::EVENT_KIND_CONTACT_EXIT && now.despawned.contains(id);
          outside = std::min(outside, Outside(view, centered_on, gone ? earlier : now.all, id));
        }
        const bool came =
            heard != frame.events().end() && MessageDifferencer::Equals(*heard, event);
        ASSERT_TRUE(came ? outside < view.margin() + kDoubt : outside > view.margin() - kDoubt)
            << proto::ToJson(event) << came;
        heard += came;
        events_ += came;
      }
    }
    ASSERT_TRUE(heard == frame.events().end())
        << "repeated or out of order: " << proto::ToJson(*heard);
  }

  Random random_{static_cast<uint64_t>(GetParam())};
  google::protobuf::util::DefaultFieldComparator comparator_;
  Relay relay_{server_->address()};
  std::unique_ptr<client::Session> reference_;
  std::vector<Truth> truths_;  // By tick.

  std::unique_ptr<client::Session> session_;
  std::map<uint64_t, v1::View> views_;  // By their first frame.
  client::Mirror mirror_;
  uint64_t sequence_ = 0;
  int events_ = 0;
};

TEST_P(MirrorTest, EqualsTheServerAndHearsEachEventOnceThroughSkipsViewChangesAndReconnects) {
  for (int round = 0; round < 120 && !HasFatalFailure(); ++round) {
    const size_t ticks = 1 + random_.Below(6);
    const size_t cut_at = random_.Below(18);
    for (size_t i = 0; i < ticks; ++i) {
      Tick();
      if (i == cut_at) relay_.Cut();
    }
    CatchUp();
    if (!random_.Chance(0.25F)) continue;
    const v1::View view = AnyView();
    const uint64_t sequence = session_->SetView(view).get().value().sequence();
    views_[sequence] = view;
    CatchUp(sequence);
  }
  EXPECT_GT(session_->reconnects(), 5);
  EXPECT_GT(events_, 500);
  EXPECT_LT(sequence_, truths_.size() + views_.size());
}

INSTANTIATE_TEST_SUITE_P(Seeds, MirrorTest, ::testing::Range(1, 7));

TEST(Mirror, RefusesAFrameThatDoesNotFollowOrFit) {
  client::Mirror mirror;
  EXPECT_THAT(mirror.Apply(Json<v1::Frame>(R"({"tick": 5, "events_after": 4})")),
              FailsWith(Code::kFailedPrecondition, "tick 4"));
  EXPECT_THAT(
      mirror.Apply(Json<v1::Frame>(R"({"first": true, "agent_count": 1, "agents": {"ids": [1]},
                  "deltas": {"precision": {"precision": 1}, "position": {"runs": [1, 1], "changes": [1, 1]}}})")),
      FailsWith(Code::kDataLoss, "does not fit"));
}

}  // namespace
}  // namespace throng::testing
