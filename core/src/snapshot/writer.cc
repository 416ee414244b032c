#include <algorithm>
#include <map>
#include <variant>

#include "snapshot/snapshot.h"
#include "snapshot/table_writer.h"
#include "throng/options.h"

#define XXH_INLINE_ALL
#include "xxhash.h"

namespace throng::internal {
namespace {

// GiveWay is called at least once for this many bytes.
constexpr size_t kPieceBytes = 16 << 10;

ObstacleRecord RecordOf(const Obstacle& obstacle) {
  ObstacleRecord record{obstacle.id, obstacle.layer, obstacle.collides_with};
  record.z = obstacle.z;
  if (obstacle.grid) {
    record.shape = GridRecord{obstacle.grid->layout(), obstacle.grid->cells()};
  } else {
    std::visit([&](const auto& shape) { record.shape = shape; }, obstacle.shape);
  }
  return record;
}

GroundRecord RecordOf(const Ground& ground) {
  GroundRecord record{
      .agent_height = ground.agent_height, .max_step = ground.max_step, .inset = ground.inset};
  for (const Place& vertex : ground.vertices) {
    record.positions.push_back(vertex.position);
    record.heights.push_back(vertex.z);
  }
  for (const auto& triangle : ground.triangles)
    record.corners.insert(record.corners.end(), triangle.begin(), triangle.end());
  return record;
}

// Numbers the routes in the order of the first agent that has each, since places in the pool must
// not show.
class RouteNumbers {
 public:
  explicit RouteNumbers(const WorldState& world) {
    if (world.routes.size() == 0) return;
    for (const auto [id, handle] : world.by_id.span()) {
      if (handle.inactive) continue;
      const Row row = world.agents.row_of_slot[handle.index];
      if (!world.agents.has_goals() || !world.agents.goals[row].has_corridor()) continue;
      const Corridor& corridor = world.corridors[handle.index];
      if (corridor.next == corridor.stop) continue;
      const auto [number, added] = by_stop_.try_emplace(corridor.stop, longest_.size());
      if (added) longest_.emplace_back(corridor.next, corridor.stop);
      longest_[number->second].first = std::min(longest_[number->second].first, corridor.next);
    }
  }

  void WriteRoutes(const RoutePool& pool, TableWriter& root) const {
    TableWriter& table = root.Nested("routes", longest_.size());
    RouteRecord record;
    for (const auto& [next, stop] : longest_) {
      const std::span<const Waypoint> route = pool.LeftOf({.next = next, .stop = stop});
      record.waypoints.assign(route.begin(), route.end());
      table.Add(record);
    }
  }

  CorridorRecord RecordOf(const Corridor& corridor) const {
    const uint32_t left = corridor.stop - corridor.next;
    return {corridor, left > 0 ? by_stop_.at(corridor.stop) : 0, left};
  }

 private:
  absl::flat_hash_map<uint32_t, uint32_t> by_stop_;
  std::vector<std::pair<uint32_t, uint32_t>> longest_;  // Corridor::next and stop.
};

AgentRef RefTo(const WorldState& world, Slot slot) {
  if (slot == kNoSlot) return {};
  return {world.agents.id_of_slot[slot], !world.agents.RowOf(slot).has_value()};
}

// Reuses `contact`, for its list.
void ReadContacts(const WorldState& world, Row row, ContactRecord& contact) {
  contact.traits = world.agents.motions[row].traits;
  contact.results = world.agents.ResultsAt(row);
  contact.constraint_agent = RefTo(world, contact.results.contact.partner);
  const auto list = [&](std::span<const Slot> slots, std::vector<AgentRef>& refs) {
    refs.clear();
    for (const Slot slot : slots) refs.push_back(RefTo(world, slot));
    std::sort(refs.begin(), refs.end());
  };
  list(world.agents.PartnersOf(row), contact.partners);
  list(world.agents.SensedBy(row), contact.sensed);
}

// Rows are in no order of id, so each record of each agent would be a cache miss.
void Prefetch(const WorldState& world, AgentHandle handle) {
  if (handle.inactive) return;
  const AgentTable& agents = world.agents;
  const Row row = world.agents.row_of_slot[handle.index];
  __builtin_prefetch(&agents.keys[row]);
  ForEachColumn(
      [row](Feature /*feature*/, const auto& column) {
        if (!column.empty()) __builtin_prefetch(&column[row]);
      },
      agents);
}

void WriteAgents(const WorldState& world, const RouteNumbers& routes, TableWriter& table) {
  AgentRecord record;
  constexpr size_t kAhead = 4;
  for (size_t i = 0; i < world.by_id.size(); ++i) {
    if (i + kAhead < world.by_id.size()) Prefetch(world, world.by_id[i + kAhead].handle);
    const AgentHandle handle = world.by_id[i].handle;
    const AgentInputs inputs = world.InputsAt(handle);
    const bool has_order = inputs.goal.state.kind() != IntentKind::kNone;
    record.agent = world.AgentOf(inputs);
    record.goal =
        has_order ? GoalRecord{inputs.goal.target, inputs.goal.state.bits()} : GoalRecord{};
    record.progress = has_order ? inputs.progress : Progress{};
    record.path = !handle.inactive && inputs.goal.has_corridor()
                      ? routes.RecordOf(world.corridors[handle.index])
                      : CorridorRecord{};
    record.unit = {inputs.look_target, inputs.knockback,
                   inputs.goal.Is(Fact::kPursues, Fact::kWanders) ? inputs.station : Station{}};
    record.face = inputs.footing.face;
    record.transit.reset();
    if (inputs.footing.is_on_link())
      record.transit = {world.transits[handle.index], inputs.footing.seconds_on_link};
    if (handle.inactive) {
      record.contact = {};
    } else {
      ReadContacts(world, world.agents.row_of_slot[handle.index], record.contact);
    }
    table.Add(record);
  }
}

template <typename T>
std::vector<T> ListOf(const Column<T>& column) {
  return {column.span().begin(), column.span().end()};
}

TailRecord TailOf(const WorldState& world) {
  TailRecord tail{ListOf(world.owed_exits), ListOf(world.events)};
  std::sort(tail.owed_exits.begin(), tail.owed_exits.end());
  tail.map_changes.assign(world.map_changes.all().begin(), world.map_changes.all().end());
  tail.traffic = ListOf(world.traffic);
  tail.blockades = ListOf(world.blockades);
  return tail;
}

WorldRecord HeaderOf(const WorldState& world) {
  return {world.tick,       world.limits,   world.settings,        world.typical_radius,
          world.new_solids, world.piled_up, world.awaiting_routes, world.sight};
}

void WriteSections(const WorldState& world, WorldRecord header, const GiveWay& give_way,
                   SectionSink sink) {
  const auto take = [&](const std::string& name, std::string_view piece) {
    sink(name, piece);
    if (give_way) give_way();
  };
  TableWriter root("", take);
  Describe(root, header);
  const GroundMesh* ground = world.map.ground();
  root.Optional("ground",
                ground != nullptr ? std::optional(RecordOf(ground->source())) : std::nullopt);
  TableWriter& obstacles = root.Nested("obstacles", world.map.obstacles->by_id().size());
  for (const auto& obstacle : world.map.obstacles->by_id()) obstacles.Add(RecordOf(*obstacle));
  TableWriter& areas = root.Nested("areas", world.map.areas->by_id().size());
  for (const auto& area : world.map.areas->by_id()) areas.Add(*area);
  root.List("links", world.map.links->by_id());
  TableWriter& flocks = root.Nested("flocks", world.flocks->size());
  for (const auto& rules : *world.flocks) flocks.Add(rules->flock());
  const RouteNumbers routes(world);
  routes.WriteRoutes(world.routes, root);
  WriteAgents(world, routes, root.Nested("agents", world.by_id.size()));
  root.Add(TailOf(world));
  root.Flush();
}

template <typename T>
void Append(std::string& bytes, T number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof(number));
}

// As it stands before the section's bytes, or its digest.
void AppendName(std::string& bytes, const std::string& name) { (bytes += name) += '\0'; }

}  // namespace

std::string WriteSnapshot(const WorldState& world, const GiveWay& give_way) {
  std::map<std::string, std::string> sections;
  WriteSections(world, HeaderOf(world), give_way,
                [&](const std::string& name, std::string_view piece) { sections[name] += piece; });
  std::string bytes(kSnapshotMagic);
  Append(bytes, kSnapshotFormat);
  Append(bytes, kSimulationVersion);
  size_t size = bytes.size() + sizeof(uint64_t);
  for (const auto& [name, section] : sections)
    size += name.size() + 1 + sizeof(uint64_t) + section.size();
  bytes.reserve(size);
  for (auto& [name, section] : sections) {
    AppendName(bytes, name);
    Append<uint64_t>(bytes, section.size());
    for (size_t at = 0; at < section.size(); at += kPieceBytes) {
      bytes.append(section, at, kPieceBytes);
      if (give_way) give_way();
    }
    std::string().swap(section);
  }
  Append<uint64_t>(bytes, XXH3_64bits(bytes.data(), bytes.size()));
  return bytes;
}

uint64_t HashWorld(const WorldState& world, const GiveWay& give_way) {
  WorldRecord header = HeaderOf(world);
  header.settings.inner_loop_batch_count = Settings{}.inner_loop_batch_count;
  // These two refuse commands, but shape no step, and a server may set them lower than a file does.
  header.limits.max_agents = header.limits.max_obstacles = 0;
  std::map<std::string, XXH3_state_t> sections;
  WriteSections(world, header, give_way, [&](const std::string& name, std::string_view piece) {
    const auto [section, added] = sections.try_emplace(name);
    if (added) XXH3_64bits_reset(&section->second);
    XXH3_64bits_update(&section->second, piece.data(), piece.size());
  });
  std::string digests;
  for (const auto& [name, section] : sections) {
    AppendName(digests, name);
    Append<uint64_t>(digests, XXH3_64bits_digest(&section));
  }
  return XXH3_64bits(digests.data(), digests.size());
}

}  // namespace throng::internal
