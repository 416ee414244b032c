#include <algorithm>
#include <bit>
#include <optional>
#include <variant>

#include "absl/functional/function_ref.h"
#include "snapshot/format.h"
#include "snapshot/snapshot.h"
#include "throng/options.h"

#define XXH_INLINE_ALL
#include "xxhash.h"

namespace throng::internal {
namespace {

static_assert(std::endian::native == std::endian::little, "Snapshots are little-endian");

// Hands bytes to a sink in pieces, so that a hash needs no copy of the whole.
class Writer {
 public:
  explicit Writer(absl::FunctionRef<void(std::string_view)> sink) : sink_(sink) {}
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer() { Flush(); }

  void operator()(const auto&... values) { (Write(values), ...); }

 private:
  template <typename T>
  void Write(const T& value) {
    if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      if (size_ + sizeof(T) > sizeof(buffer_)) Flush();
      std::memcpy(buffer_ + size_, &value, sizeof(T));
      size_ += sizeof(T);
    } else {
      // Transfer only reads through the reference when its archive is a writer.
      Transfer(*this, const_cast<T&>(value));
    }
  }

  void Write(const std::optional<float>& value) { (*this)(value.has_value(), value.value_or(0)); }

  template <typename T>
  void Write(std::span<const T> values) {
    Write(static_cast<uint32_t>(values.size()));
    for (const T& value : values) Write(value);
  }

  template <typename T>
  void Write(const std::vector<T>& values) {
    Write(std::span<const T>(values));
  }

  void Write(const std::string& text) { Write(std::span<const char>(text)); }

  template <typename... T>
  void Write(const std::variant<T...>& value) {
    Write(static_cast<uint8_t>(value.index()));
    std::visit([&](const auto& held) { this->Write(held); }, value);
  }

  void Flush() { sink_({buffer_, std::exchange(size_, 0)}); }

  absl::FunctionRef<void(std::string_view)> sink_;
  size_t size_ = 0;
  char buffer_[16384];
};

AgentRef RefTo(const World& world, Slot slot) {
  if (slot == kNoSlot) return {};
  return {world.id_of_slot[slot], !world.RowOf(slot).has_value()};
}

// Reuses `memory`, for its list.
void Recall(const World& world, Row row, AgentMemory& memory) {
  const AgentTable& agents = world.agents;
  memory.placed = (agents.motions[row].traits & Motion::kPlaced) != 0;
  memory.moved_position = agents.trails[row].moved_position;
  memory.wall_side = agents.trails[row].wall_side;
  memory.touch = agents.touches[row];
  memory.hold_normal = agents.holds[row].normal;
  memory.hold_speed = agents.holds[row].allowed_normal_speed;
  memory.hold_partner = RefTo(world, agents.holds[row].partner);
  memory.partners.clear();
  for (const Slot slot : world.PartnersOf(row)) memory.partners.push_back(RefTo(world, slot));
  std::sort(memory.partners.begin(), memory.partners.end());
}

// Rows are in no order of id, so each record of each agent would be a cache miss.
void Prefetch(const World& world, Home home) {
  if (home.inactive) return;
  const AgentTable& agents = world.agents;
  const Row row = world.row_of_slot[home.index];
  const auto fetch = [row](const auto&... columns) { (__builtin_prefetch(&columns[row]), ...); };
  fetch(agents.places, agents.bodies, agents.motions, agents.drives, agents.filters, agents.touches,
        agents.holds, agents.trails);
  if (agents.has_goals()) fetch(agents.goals, agents.progresses);
}

WorldHeader HeaderOf(const World& world) {
  return {world.tick,           world.limits,     world.settings,
          world.typical_radius, world.new_solids, world.piled_up};
}

void WriteRoutes(const World& world, Writer& write) {
  const RouteLedger& routes = world.routes;
  write(routes.map != nullptr);
  if (routes.map == nullptr) return;
  const ObstacleChanges back =
      routes.map != world.obstacles ? world.obstacles->ChangesTo(*routes.map) : ObstacleChanges();
  write(static_cast<uint32_t>(back.size()));
  for (const auto& [id, obstacle] : back) {
    write(id, obstacle != nullptr);
    if (obstacle != nullptr) write(*obstacle);
  }
  write(routes.turn, routes.graphs.span(), routes.backlogs.span(), routes.fields.span());
}

// Everything goes by id, since slots and the order of edits must not show.
void WriteWorld(const World& world, const WorldHeader& header, Writer& write) {
  write(header, static_cast<uint32_t>(world.obstacles->by_id().size()));
  for (const auto& obstacle : world.obstacles->by_id()) write(*obstacle);

  write(static_cast<uint32_t>(world.flocks->size()));
  for (const auto& rules : *world.flocks) write(rules->flock());

  write(static_cast<uint32_t>(world.by_id.size()));
  AgentMemory memory;
  constexpr size_t kAhead = 4;
  for (size_t i = 0; i < world.by_id.size(); ++i) {
    if (i + kAhead < world.by_id.size()) Prefetch(world, world.by_id[i + kAhead].home);
    const Resident& resident = world.by_id[i];
    Inputs inputs = world.InputsAt(resident.home);
    write(world.AgentOf(inputs, !resident.home.inactive));
    if (inputs.goal.state != 0) TransferPursuit(write, inputs);
    if (resident.home.inactive) continue;
    Recall(world, world.row_of_slot[resident.home.index], memory);
    write(memory);
    if (HasCourse(inputs.goal)) write(world.courses[resident.home.index]);
  }

  std::vector<Event> owed(world.owed_exits.span().begin(), world.owed_exits.span().end());
  std::sort(owed.begin(), owed.end());
  write(owed, world.events.span());
  WriteRoutes(world, write);
}

}  // namespace

std::string WriteSnapshot(const World& world, const GiveWay& give_way) {
  // More than most need. Pages that are never written cost nothing, and growing would copy all.
  constexpr size_t kBytesPerAgent = 256;
  std::string bytes(kSnapshotMagic);
  bytes.reserve(world.by_id.size() * kBytesPerAgent);
  const auto append = [&](std::string_view piece) {
    bytes.append(piece);
    if (give_way) give_way();
  };
  {
    Writer write(append);
    write(kSnapshotFormat, kSimulationVersion);
    WriteWorld(world, HeaderOf(world), write);
  }
  Writer{append}(uint64_t{XXH3_64bits(bytes.data(), bytes.size())});
  return bytes;
}

uint64_t HashWorld(const World& world, const GiveWay& give_way) {
  WorldHeader header = HeaderOf(world);
  header.settings.inner_loop_batch_count = 0;
  // These two refuse commands, but shape no step, and a server may set them lower than a file does.
  header.limits.max_agents = header.limits.max_obstacles = 0;
  XXH3_state_t state;
  XXH3_INITSTATE(&state);
  XXH3_64bits_reset(&state);
  const auto absorb = [&](std::string_view piece) {
    XXH3_64bits_update(&state, piece.data(), piece.size());
    if (give_way) give_way();
  };
  {
    Writer write(absorb);
    WriteWorld(world, header, write);
  }
  return XXH3_64bits_digest(&state);
}

}  // namespace throng::internal
