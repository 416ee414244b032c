#include <algorithm>
#include <cmath>
#include <optional>
#include <variant>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "model/checks.h"
#include "model/outline.h"
#include "snapshot/format.h"
#include "snapshot/snapshot.h"
#include "throng/options.h"

#define XXH_INLINE_ALL
#include "xxhash.h"

namespace throng::internal {
namespace {

// Once anything is wrong it yields zeros, so that callers need check only where it matters.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  void operator()(auto&... values) { (Read(values), ...); }

  // A count of records, which cannot be more than the bytes left.
  uint32_t Count() {
    uint32_t count = 0;
    Read(count);
    Expect(count <= rest_.size());
    return ok_ ? count : 0;
  }

  void Expect(bool condition) { ok_ = ok_ && condition; }
  bool ok() const { return ok_; }
  bool done() const { return ok_ && rest_.empty(); }

 private:
  template <typename T>
  void Read(T& value) {
    if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      value = T{};
      Expect(rest_.size() >= sizeof(T));
      if (!ok_) return;
      std::memcpy(&value, rest_.data(), sizeof(T));
      rest_.remove_prefix(sizeof(T));
      if constexpr (std::is_floating_point_v<T>) Expect(std::isfinite(value));
      if constexpr (std::is_same_v<T, EventKind>) Expect(value <= EventKind::kUnreachable);
    } else {
      Transfer(*this, value);
    }
  }

  void Read(bool& value) {
    uint8_t byte = 0;
    Read(byte);
    Expect(byte <= 1);
    value = byte == 1;
  }

  void Read(std::optional<float>& value) {
    bool present = false;
    float number = 0;
    (*this)(present, number);
    value = present ? std::optional(number) : std::nullopt;
  }

  template <typename T>
  void Read(std::vector<T>& values) {
    values.clear();
    Expect(++depth_ <= kMaxBehaviors + 2);
    for (uint32_t left = Count(); left > 0 && ok_; --left) Read(values.emplace_back());
    --depth_;
  }

  void Read(std::string& text) {
    const uint32_t size = Count();
    text = rest_.substr(0, size);
    rest_.remove_prefix(size);
  }

  template <typename... T>
  void Read(std::variant<T...>& value) {
    uint8_t index = 0;
    Read(index);
    Expect(index < sizeof...(T));
    size_t alternative = 0;
    ((alternative++ == index ? Read(value.template emplace<T>()) : void()), ...);
  }

  std::string_view rest_;
  bool ok_ = true;
  size_t depth_ = 0;  // Of lists within lists, which would otherwise overflow the stack.
};

absl::Status Damaged(absl::string_view why) {
  return absl::DataLossError(absl::StrCat("the snapshot is damaged: ", why));
}

// Returns the bytes between the versions and the checksum.
absl::StatusOr<std::string_view> Unwrap(std::string_view bytes) {
  if (!bytes.starts_with(kSnapshotMagic))
    return absl::InvalidArgumentError("not a Throng snapshot");
  constexpr size_t kPreamble = kSnapshotMagic.size() + 2 * sizeof(uint32_t);
  if (bytes.size() < kPreamble + sizeof(uint64_t)) return Damaged("it is cut short");
  uint32_t format = 0;
  Reader(bytes.substr(kSnapshotMagic.size()))(format);
  if (format != kSnapshotFormat) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "the snapshot has format %d, but this version reads format %d", format, kSnapshotFormat));
  }
  const std::string_view summed = bytes.substr(0, bytes.size() - sizeof(uint64_t));
  uint64_t checksum = 0;
  Reader(bytes.substr(summed.size()))(checksum);
  if (checksum != XXH3_64bits(summed.data(), summed.size())) {
    return Damaged("its checksum does not match, so it was changed or cut short");
  }
  return summed.substr(kPreamble);
}

class Restorer {
 public:
  Restorer(std::string_view body, bool same_version, World& world, Editor& editor)
      : read_(body), same_version_(same_version), world_(world), editor_(editor) {}

  absl::Status Restore(const std::optional<Limits>& ceiling) {
    WorldHeader header;
    read_(header);
    if (ceiling) {
      header.limits.max_agents = std::min(header.limits.max_agents, ceiling->max_agents);
      header.limits.max_obstacles = std::min(header.limits.max_obstacles, ceiling->max_obstacles);
      if (header.limits.max_route_bytes > ceiling->max_route_bytes) {
        return absl::ResourceExhaustedError(
            absl::StrFormat("max_route_bytes is %d, but may be at most %d",
                            header.limits.max_route_bytes, ceiling->max_route_bytes));
      }
    }
    absl::Status status = TakeHeader(header);
    for (uint32_t left = read_.Count(); left > 0 && status.ok(); --left) status = ReadObstacle();
    for (uint32_t left = read_.Count(); left > 0 && status.ok(); --left) status = ReadFlock();
    for (uint32_t left = read_.Count(); left > 0 && status.ok(); --left) status = ReadAgent();
    if (!status.ok()) return status;
    // Putting the obstacles has grown it.
    world_.new_solids = header.new_solids;
    ReadList(world_.owed_exits);
    ReadList(world_.events);
    ReadRoutes();
    if (!read_.done()) return absl::DataLossError("its records do not add up");
    return LinkAgents();
  }

 private:
  struct Link {
    Row row;
    AgentRef other;
  };

  absl::Status TakeHeader(const WorldHeader& header) {
    const absl::StatusOr<ClampedSettings> clamped = Clamp(header.settings);
    if (!clamped.ok()) return clamped.status();
    world_.tick = header.tick;
    world_.limits = header.limits;
    world_.settings = clamped->settings;
    world_.typical_radius = header.typical_radius;
    world_.piled_up = header.piled_up;
    const float typical = header.typical_radius == 0 ? kMinRadius : header.typical_radius;
    return FirstError({CheckLimits(header.limits),
                       CheckRange("the typical radius", typical, kMinRadius, 2 * kMaxRadius)});
  }

  absl::Status ReadObstacle() {
    Obstacle obstacle;
    read_(obstacle);
    return editor_.PutObstacle(std::move(obstacle));
  }

  absl::Status ReadFlock() {
    Flock flock;
    read_(flock);
    return editor_.PutFlock(std::move(flock));
  }

  absl::Status ReadPursuit(Home home) {
    Inputs inputs = world_.InputsAt(home);
    const uint32_t kind = inputs.goal.state & Goal::kKinds;
    const uint32_t navigating = inputs.goal.state & Goal::kNavigating;
    if (kind == 0) return absl::OkStatus();
    TransferPursuit(read_, inputs);
    const uint32_t state = inputs.goal.state;
    read_.Expect((state & Goal::kKinds) == kind &&
                 (kind == Goal::kDestination || (state & (Goal::kPassing | Goal::kCutCorner |
                                                          Goal::kFresh | Goal::kAbreast)) == 0));
    read_.Expect((state & (navigating != 0 ? Goal::kNavigating : Goal::kRouteFlags)) == navigating);
    if (!read_.ok()) return absl::DataLossError("an intent does not match its progress");
    editor_.Write(home, inputs);
    return ValidatePosition("a target", inputs.goal.target);
  }

  absl::Status ReadAgent() {
    Agent agent;
    read_(agent);
    absl::Status status = editor_.Spawn(agent);
    if (status.ok()) status = ReadPursuit(*editor_.HomeOf(agent.id));
    if (!status.ok() || !agent.active) return status;
    read_(memory_);
    AgentTable& agents = world_.agents;
    const auto row = static_cast<Row>(agents.size() - 1);
    if (!memory_.placed) agents.motions.Edit()[row].traits &= ~Motion::kPlaced;
    agents.touches.Edit()[row] = memory_.touch;
    agents.holds.Edit()[row] = {memory_.hold_normal, memory_.hold_speed};
    agents.trails.Edit()[row] = {memory_.moved_position, memory_.wall_side};
    if (memory_.hold_partner.id != 0) holds_.push_back({row, memory_.hold_partner});
    for (const AgentRef& partner : memory_.partners) partners_.push_back({row, partner});
    return FirstError(
        {CheckRange("a penetration", memory_.touch.forward_penetration, 0, 1), ReadCourse(row)});
  }

  template <typename T>
  void ReadList(Column<T>& column) {
    std::vector<T> items;
    read_(items);
    for (const T& item : items) column.Append(item);
  }

  absl::Status ReadCourse(Row row) {
    AgentTable& agents = world_.agents;
    if (!agents.has_goals() || !HasCourse(agents.goals[row])) return absl::OkStatus();
    world_.courses.GrowTo(world_.id_of_slot.size());
    Course& course = world_.courses.Edit()[agents.motions[row].slot];
    read_(course);
    // Another version's corners are elsewhere.
    if (!same_version_) agents.goals.Edit()[row].state |= Goal::kStale;
    absl::Status status;
    for (const Vec2 point : {course.end, course.anchor, course.corner, course.next, course.forward,
                             course.place / 1024}) {
      status.Update(ValidatePosition("a point of a route", point));
    }
    return status;
  }

  void ReadRoutes() {
    bool navigating = false;
    read_(navigating);
    if (!navigating) return;
    ObstacleChanges back;
    for (uint32_t left = read_.Count(); left > 0 && read_.ok(); --left) {
      ObstacleId id = 0;
      bool present = false;
      Obstacle obstacle;
      read_(id, present);
      if (present) read_(obstacle);
      read_.Expect(!present ||
                   (obstacle.id == id && Validate(obstacle).ok() && IsClamped(obstacle)));
      back[id] = present ? std::make_shared<const Obstacle>(std::move(obstacle)) : nullptr;
    }
    RouteLedger routes;
    read_(routes.turn);
    ReadList(routes.graphs);
    ReadList(routes.backlogs);
    ReadList(routes.fields);
    if (!read_.ok() || !same_version_) return;
    editor_.Flush();
    routes.map = back.empty() ? world_.obstacles
                              : std::make_shared<const ObstacleSet>(*world_.obstacles, back);
    world_.routes = routes;
  }

  static bool IsClamped(const Obstacle& obstacle) {
    bool clamped = true;
    ForEachEdge(obstacle, [&](const Segment& edge) { clamped &= edge.radius >= 0; });
    return clamped;
  }

  std::optional<Slot> SlotOf(const AgentRef& ref) {
    if (ref.gone) return editor_.SlotForDeparted(ref.id);
    const std::optional<Home> home = editor_.HomeOf(ref.id);
    if (!home || home->inactive) return std::nullopt;
    return Slot{home->index};
  }

  // References can be resolved only now that every agent has a slot.
  absl::Status LinkAgents() {
    const auto missing = [](const Link& link) {
      return absl::DataLossError(
          absl::StrCat("a contact names agent ", link.other.id, ", which is not active"));
    };
    for (const Link& link : holds_) {
      const std::optional<Slot> slot = SlotOf(link.other);
      if (!slot) return missing(link);
      world_.agents.holds.Edit()[link.row].partner = *slot;
    }
    std::vector<Slot> list;
    for (auto link = partners_.begin(); link != partners_.end(); list.clear()) {
      const Row row = link->row;
      for (; link != partners_.end() && link->row == row; ++link) {
        const std::optional<Slot> slot = SlotOf(link->other);
        if (!slot) return missing(*link);
        list.push_back(*slot);
      }
      std::sort(list.begin(), list.end());
      world_.agents.trails.Edit()[row].partners = static_cast<uint32_t>(world_.partners.size());
      world_.partners.Append(static_cast<Slot>(list.size()));
      for (const Slot slot : list) world_.partners.Append(slot);
    }
    return absl::OkStatus();
  }

  Reader read_;
  const bool same_version_;
  World& world_;
  Editor& editor_;
  AgentMemory memory_;
  std::vector<Link> holds_;
  std::vector<Link> partners_;
};

}  // namespace

absl::Status ReadSnapshot(std::string_view bytes, const std::optional<Limits>& ceiling,
                          World& world, Editor& editor) {
  const absl::StatusOr<std::string_view> body = Unwrap(bytes);
  if (!body.ok()) return body.status();
  uint32_t version = 0;
  Reader(bytes.substr(kSnapshotMagic.size() + sizeof(kSnapshotFormat)))(version);
  const absl::Status status =
      Restorer(*body, version == kSimulationVersion, world, editor).Restore(ceiling);
  return status.ok() || absl::IsResourceExhausted(status) ? status : Damaged(status.message());
}

}  // namespace throng::internal
