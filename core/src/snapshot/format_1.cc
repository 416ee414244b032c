// Reads the first release's states, in which records follow each other field by field, without
// names. A list or a string is a 4-byte count and its elements, a boolean is a byte, an optional
// value is a boolean and the value, and a choice is a 1-byte index and the value chosen.
//
// Every order and bit here is that of the files, and must not follow changes to the core's types.

#include "snapshot/format_1.h"

#include <initializer_list>

#include "snapshot/byte_reader.h"
#include "snapshot/format.h"

namespace throng::internal {
namespace {

// Gives each bit of `stored`, from `first` on, the flag that stands for it in memory.
uint32_t Flags(uint32_t stored, int first, auto... flags) {
  uint32_t word = 0;
  for (const uint32_t flag : {static_cast<uint32_t>(flags)...})
    word |= (stored >> first++ & 1) != 0 ? flag : 0;
  return word;
}

class Format1Reader {
 public:
  explicit Format1Reader(std::string_view body) : bytes_(body) {}

  absl::Status ReadInto(Restorer& restorer) {
    absl::Status status = restorer.Start(Next<WorldRecord>());
    for (size_t left = Count(); left > 0 && status.ok(); --left)
      status = restorer.Add(Next<ObstacleRecord>());
    for (size_t left = Count(); left > 0 && status.ok(); --left)
      status = restorer.Add(Next<Flock>());
    for (size_t left = Count(); left > 0 && status.ok(); --left)
      status = restorer.Add(Next<AgentRecord>());
    if (!status.ok()) return status;
    TailRecord tail;
    Read(tail.owed_exits, tail.events);
    // What follows is how far that version had built its routes, which is of no use to this one.
    if (Next<bool>()) bytes_.Bytes(bytes_.rest().size());
    if (!bytes_.done()) return absl::DataLossError("its records do not add up");
    return restorer.Finish(std::move(tail));
  }

 private:
  template <typename T>
  T Next() {
    T value{};
    Read(value);
    return value;
  }

  size_t Count() { return bytes_.Bounded(Next<uint32_t>()); }

  uint8_t Below(uint8_t limit) {
    const auto byte = Next<uint8_t>();
    bytes_.Expect(byte < limit);
    return bytes_.ok() ? byte : 0;
  }

  void Read(auto& first, auto& second, auto&... rest) {
    Read(first);
    Read(second, rest...);
  }

  template <typename T>
  requires std::is_arithmetic_v<T>
  void Read(T& value) { value = bytes_.Fixed<T>(); }

  void Read(bool& value) { value = Below(2) == 1; }
  void Read(std::string& text) { text = bytes_.Bytes(Count()); }

  void Read(std::optional<float>& value) {
    const bool present = Next<bool>();
    const auto number = Next<float>();
    if (present) value = number;
  }

  template <typename T>
  void Read(std::vector<T>& values) {
    // Behaviours nest without end, which would overflow the stack.
    bytes_.Expect(++depth_ <= kMaxBehaviors + 2);
    for (size_t left = Count(); left > 0 && bytes_.ok(); --left) Read(values.emplace_back());
    --depth_;
  }

  template <typename... Choices>
  void ReadChoice(auto& variant) {
    const uint8_t index = Below(sizeof...(Choices));
    uint8_t choice = 0;
    ((choice++ == index ? Read(variant.template emplace<Choices>()) : void()), ...);
  }

  void Read(Vec2& v) { Read(v.x, v.y); }
  void Read(AgentRef& ref) { Read(ref.id, ref.gone); }
  void Read(Circle& circle) { Read(circle.center, circle.radius); }
  void Read(Segment& segment) { Read(segment.a, segment.b, segment.radius); }
  void Read(Polyline& line) { Read(line.points, line.radius); }
  void Read(Polygon& polygon) { Read(polygon.points); }
  void Read(Behavior& b) { Read(b.kind, b.weight, b.parameters, b.children); }
  void Read(Flock& flock) { Read(flock.id, flock.neighbor_radius, flock.speed, flock.behaviors); }
  void Read(std::monostate& /*nothing*/) {}
  void Read(Follow& follow) { Read(follow.agent, follow.speed, follow.distance); }
  void Read(InFlock& member) { Read(member.flock); }
  void Read(Destination& d) {
    Read(d.position, d.speed, d.waypoints, d.patrol, d.navigate, d.offset);
  }

  void Read(Event& event) {
    event.kind = kStoredEventKinds[Below(6)];
    Read(event.agent, event.other);
  }

  void Read(ObstacleRecord& obstacle) {
    Read(obstacle.id, obstacle.layer, obstacle.collides_with);
    ReadChoice<Circle, Segment, Polyline, Polygon>(obstacle.shape);
  }

  void Read(WorldRecord& world) {
    Limits& l = world.limits;
    Settings& s = world.settings;
    Read(world.tick, l.max_agents, l.max_obstacles, l.max_contact_pairs, l.max_flockmates,
         l.route_work, l.max_route_bytes);
    Read(s.cell_size, s.neighbor_distance, s.maximum_neighbors, s.maximum_candidate_checks,
         s.collision_prediction_time, s.velocity_response, s.separation_speed_ratio,
         s.lateral_speed_ratio, s.lateral_flow_following, s.minimum_spacing_ratio,
         s.maximum_correction_ratio, s.solver_iterations, s.inner_loop_batch_count,
         s.contact_slowdown, s.contacts_for_maximum_slowdown, s.correction_velocity_influence,
         s.contact_skin_ratio, s.preferred_separation_multiplier,
         s.contact_retention_skin_multiplier, s.dominant_mass_ratio_threshold);
    Read(world.typical_radius, world.new_solids.low, world.new_solids.high, world.piled_up);
  }

  void Read(Agent& a) {
    Read(a.id, a.position, a.radius, a.velocity, a.desired_velocity);
    ReadChoice<std::monostate, Destination, Follow, InFlock>(a.intent);
    Read(a.mass, a.avoidance_priority, a.avoidance_weight, a.correction_velocity_weight,
         a.maximum_correction_speed, a.layer, a.collision_mask, a.contact_event_mask, a.active,
         a.immediate_velocity, a.direct_control, a.stable_contact_resolution);
  }

  void Read(GoalRecord& goal) {
    Read(goal.target);
    // Bits 0 to 2 and 11 repeat what the intent says.
    const auto bits = Next<uint32_t>();
    goal.state = bits >> 20 << OrderState::kLegShift |
                 Flags(bits, 3, Fact::kOnWaypointLeg, Activity::kResting, Activity::kStuck,
                       Fact::kArrivalReported, Activity::kAwaitingLeader, Aim::kShortcut,
                       Fact::kNewOrder, Aim::kOwnPlace) |
                 Flags(bits, 12, PathStatus::kAwaitingPath, Aim::kCorner, Fact::kPathOutdated,
                       Reach::kUnreachable, Fact::kUnreachableReported, Aim::kBehindPack);
  }

  void Read(ContactSummary& contact) {
    Read(contact.forward_penetration);
    for (const int shift : {ContactSummary::kAgentsShift, ContactSummary::kBlockingShift,
                            ContactSummary::kObstaclesShift})
      contact.tally |= uint32_t{Next<uint8_t>()} << shift;
    contact.tally |= Flags(Next<uint8_t>(), 0, ContactSummary::kConstraintBlocks,
                           ContactSummary::kConstraintIsDominant);
  }

  void Read(ContactRecord& contact) {
    contact.traits = Next<bool>() ? Motion::kPlaced : 0;
    AgentResults& r = contact.results;
    Read(r.moved_position, r.wall_side, r.normals.combined, r.contact, r.normals.primary,
         r.allowed_speed, contact.constraint_agent, contact.partners);
  }

  // Its two corners are passed over, since they are of a graph that this version does not have.
  void Read(Corridor& c) {
    Vec2 corner;
    Read(c.end.position, c.anchor.position, corner, corner, c.forward, c.group_offset,
         c.length_left);
    c.flags = Corridor::kPlanned |
              Flags(Next<uint32_t>(), 0, Corridor::kOffsetTurns, Corridor::kOwnSearch);
  }

  void Read(AgentRecord& record) {
    Read(record.agent);
    if (!std::holds_alternative<std::monostate>(record.agent.intent)) {
      Progress& progress = record.progress;
      Read(record.goal, progress.nearest, progress.stalled_seconds, progress.queued_seconds);
    }
    if (!record.agent.active) return;
    Read(record.contact);
    const auto* destination = std::get_if<Destination>(&record.agent.intent);
    if (destination != nullptr && destination->navigate &&
        (record.goal.state & OrderState::BitsOf(Fact::kNewOrder)) == 0)
      Read(record.path.corridor);
  }

  ByteReader bytes_;
  size_t depth_ = 0;  // Of lists within lists.
};

}  // namespace

absl::Status ReadFormat1(std::string_view body, Restorer& restorer) {
  return Format1Reader(body).ReadInto(restorer);
}

}  // namespace throng::internal
