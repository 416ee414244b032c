#include "targets.h"

#include <cmath>
#include <cstdlib>

#include "google/protobuf/stubs/logging.h"
#include "stream/shared_view.h"
#include "throng/proto/json.h"
#include "world/queries.h"
#include "world/snapshot_file.h"
#include "world/world_instance.h"

#define XXH_INLINE_ALL
#include "xxhash.h"

namespace throng::fuzz {
namespace {

using server::WorldInstance;

// Small, so that the time goes into many inputs.
const server::Environment& Small() {
  static const google::protobuf::LogSilencer quiet;
  static const server::Environment environment{.threads = 1,
                                               .limits = {.max_agents = 300,
                                                          .max_obstacles = 300,
                                                          .max_upload_bytes = 1 << 20,
                                                          .max_query_work = 100'000}};
  return environment;
}

void Require(bool condition, const char* promise, const absl::Status& why = {}) {
  if (condition) return;
  absl::FPrintF(stderr, "broken: %s %s\n", promise, why.message());
  std::abort();
}

// Whatever a world has taken, its agents stay finite, it can be streamed, and its snapshot
// continues exactly.
void Exercise(WorldInstance& world) {
  for (int i = 0; i < 3; ++i) world.Step();
  const State& state = world.state();
  for (size_t i = 0; i < state.active_count(); ++i) {
    for (const Vec2 v : {state.active(i).position(), state.active(i).velocity()}) {
      Require(std::isfinite(v.x) && std::isfinite(v.y), "agents are finite");
    }
    Require(std::isfinite(state.active(i).z()), "heights are finite");
  }
  const auto feed =
      std::make_shared<server::Feed>(1, server::Publication{world.timeline()}, Small().limits);
  v1::View columns;
  for (const v1::Column column : {v1::COLUMN_POSITION, v1::COLUMN_VELOCITY, v1::COLUMN_Z})
    columns.add_columns(column);
  server::ViewSpec view = server::ViewSpec::For(columns, world.config()).value();
  view.region = Region::Circle({}, 20);
  view.format.precision = view.format.velocity_precision = 1e-6;
  Require(server::SharedView(feed, view, UINT32_MAX, 0).FrameAfter({}).ok(), "it can be streamed");

  absl::StatusOr<WorldInstance> copy =
      WorldInstance::Restore(world.Save().Encode().value(), Small());
  Require(copy.ok(), "its snapshot opens", copy.status());
  world.Step();
  copy->Step();
  Require(world.state().Hash() == copy->state().Hash(), "its snapshot continues exactly");
}

void Ask(const WorldInstance& world, const v1::ScriptEntry& entry) {
  v1::QueryBatch batch;
  *batch.mutable_queries() = entry.queries();
  server::Answer(batch, world.timeline(), Small().limits).IgnoreError();
}

std::string WithChecksum(std::string_view state) {
  const uint64_t checksum = XXH3_64bits(state.data(), state.size());
  return std::string(state).append(reinterpret_cast<const char*>(&checksum), sizeof(checksum));
}

// Takes the agents that an entry spawns or updates out of the world, and back in by either way.
void Travel(WorldInstance& world, const v1::ScriptEntry& entry) {
  v1::CommandBatch batch;
  const auto submit = [&] { return world.Submit(server::Batch::DecodeStored(batch).value()); };
  for (const v1::Command& command : entry.commands()) {
    if (!command.has_spawn() && !command.has_update()) continue;
    v1::Traveller& traveller = *batch.mutable_travel()->mutable_depart()->add_travellers();
    *traveller.mutable_changes() = command.has_spawn() ? command.spawn() : command.update();
    traveller.set_id(traveller.changes().id());
  }
  const size_t before = world.state().agent_count();
  const bool has_schedule = world.schedule().size().commands > 0;
  if (!batch.has_travel() || !submit().ok()) return;
  const v1::Departure departure = world.travel().List({})->departures(0);
  *batch.mutable_travel()->mutable_arrive() = departure;
  server::Outcome decision = submit();
  if (!decision.ok()) {
    *batch.mutable_travel()->mutable_refuse() = departure;
    decision = submit();
  }
  *batch.mutable_travel()->mutable_settle() = decision.value().travel();
  const absl::Status settled = submit().status();
  Require(settled.ok(), "a departure can be settled", settled);
  world.Step();
  Require(has_schedule || world.state().agent_count() == before,
          "travel neither loses nor copies an agent");
}

}  // namespace

void scenario(std::string_view bytes) {
  v1::Scenario message;
  std::vector<std::string> warnings;
  if (!proto::ParseJson(bytes, message).ok()) return;
  absl::StatusOr<WorldInstance> world = WorldInstance::Create(message, Small(), warnings);
  if (!world.ok()) return;
  for (const v1::ScriptEntry& entry : message.script()) Ask(*world, entry);
  Exercise(*world);
}

void snapshot(std::string_view bytes) {
  const server::Environment& environment = Small();
  WorldInstance::Restore(bytes, environment).IgnoreError();
  if (bytes.empty()) return;
  v1::SavedWorld saved;
  if (bytes[0] % 2 == 0) {
    saved.set_state(std::string(bytes.substr(1)));
  } else if (!saved.ParseFromString(std::string(bytes.substr(1)))) {
    return;
  }
  saved.set_state(WithChecksum(saved.state()));
  absl::StatusOr<WorldInstance> world =
      WorldInstance::Restore(server::EncodeSnapshotFile(saved).value(), environment);
  if (world.ok()) Exercise(*world);
}

void commands(std::string_view bytes) {
  const server::Environment& environment = Small();
  v1::Scenario message;
  if (!message.ParseFromString(std::string(bytes))) return;
  v1::Scenario start;
  start.mutable_world()->set_rewind_ticks(2);
  *start.mutable_ground() = message.ground();
  for (int id = 1; id <= 12; ++id) {
    v1::Agent& agent = *start.add_agents();
    agent.set_id(id);
    agent.set_radius(0.5F);
    agent.set_contact_event_mask(1);
    agent.mutable_position()->set_x(static_cast<float>(id % 4));
    agent.mutable_position()->set_y(static_cast<float>(id % 3));
  }
  std::vector<std::string> warnings;
  absl::StatusOr<WorldInstance> created = WorldInstance::Create(start, environment, warnings);
  Require(created.ok() || !start.ground().empty(), "a flat world starts", created.status());
  if (!created.ok()) return;
  WorldInstance& world = *created;
  constexpr int kMostTicks = 12;
  for (int i = 0; i < std::min(message.script_size(), kMostTicks); ++i) {
    const v1::ScriptEntry& entry = message.script(i);
    v1::CommandBatch batch;
    *batch.mutable_commands() = entry.commands();
    if (entry.tick() % 2 == 1) batch.set_tick(entry.tick());
    batch.set_client_id("c");
    batch.set_sequence(1 + i % 8);
    const auto decoded = server::Batch::Decode(batch, environment.limits);
    if (decoded.ok()) world.Submit(*decoded).IgnoreError();
    world.Step();
    Ask(world, entry);
    Travel(world, entry);
  }
  Exercise(world);
}

}  // namespace throng::fuzz
