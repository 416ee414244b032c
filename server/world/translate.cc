#include "world/translate.h"

#include <type_traits>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "throng/internal/agent_fields.h"
#include "throng/proto/errors.h"

namespace throng::server {
namespace {

// In the order of EventKind.
constexpr std::array kEventKinds = {
    v1::EVENT_KIND_CONTACT_EXIT, v1::EVENT_KIND_CONTACT_ENTER, v1::EVENT_KIND_ARRIVED,
    v1::EVENT_KIND_STUCK,        v1::EVENT_KIND_LEADER_LOST,   v1::EVENT_KIND_UNREACHABLE,
    v1::EVENT_KIND_LINK_ENTER,   v1::EVENT_KIND_LINK_EXIT,     v1::EVENT_KIND_SENSOR_EXIT,
    v1::EVENT_KIND_SENSOR_ENTER, v1::EVENT_KIND_OUT_OF_RANGE,  v1::EVENT_KIND_IN_RANGE,
    v1::EVENT_KIND_TARGET_LOST,  v1::EVENT_KIND_LEASHED,       v1::EVENT_KIND_WAYPOINT};
static_assert(kEventKinds.size() == v1::EventKind_MAX);

template <typename T>
absl::StatusOr<T> Validated(T value) {
  THRONG_RETURN_IF_ERROR(Validate(value));
  return value;
}

Destination DestinationFromProto(const v1::Destination& m) {
  return {FromProto(m.position()),
          m.speed(),
          FromProto(m.waypoints()),
          m.patrol(),
          m.navigate(),
          FromProto(m.offset()),
          If(m.has_z(), m.z()),
          {m.waypoint_heights().begin(), m.waypoint_heights().end()},
          m.report_waypoints()};
}

Pursue PursueIn(const v1::Pursue& m) {
  return {m.agent(),
          m.obstacle(),
          m.speed(),
          m.range(),
          m.navigate(),
          If(m.has_blocked_by(), m.blocked_by()),
          If(m.has_leash(), m.leash()),
          If(m.has_leash_anchor(), FromProto(m.leash_anchor())),
          If(m.has_afterwards(), DestinationFromProto(m.afterwards()))};
}

void WriteIntent(const Destination& destination, v1::Destination& m) {
  ToProto(destination.position, *m.mutable_position());
  ToProto(destination.waypoints, *m.mutable_waypoints());
  m.set_speed(destination.speed);
  m.set_patrol(destination.patrol);
  m.set_navigate(destination.navigate);
  if (destination.offset != Vec2{}) ToProto(destination.offset, *m.mutable_offset());
  if (destination.z) m.set_z(*destination.z);
  for (const float z : destination.waypoint_heights) m.add_waypoint_heights(z);
  m.set_report_waypoints(destination.report_waypoints);
}

void WriteIntent(const Pursue& pursue, v1::Pursue& m) {
  pursue.agent != 0 ? m.set_agent(pursue.agent) : m.set_obstacle(pursue.obstacle);
  m.set_speed(pursue.speed);
  m.set_range(pursue.range);
  m.set_navigate(pursue.navigate);
  if (pursue.blocked_by) m.set_blocked_by(*pursue.blocked_by);
  if (pursue.leash) m.set_leash(*pursue.leash);
  if (pursue.leash_anchor) ToProto(*pursue.leash_anchor, *m.mutable_leash_anchor());
  if (pursue.afterwards) WriteIntent(*pursue.afterwards, *m.mutable_afterwards());
}

void WriteIntent(const Wander& wander, v1::Wander& m) {
  ToProto(wander.center, *m.mutable_center());
  m.set_radius(wander.radius);
  m.set_speed(wander.speed);
  m.set_pause_seconds(wander.pause_seconds);
  if (wander.z) m.set_z(*wander.z);
}

std::optional<Intent> IntentIn(const v1::Agent& m) {
  if (m.has_destination()) return DestinationFromProto(m.destination());
  if (m.has_follow())
    return Follow{m.follow().agent(), m.follow().speed(), m.follow().distance(),
                  m.follow().navigate()};
  if (m.has_flock()) return InFlock{m.flock()};
  if (m.has_pursue()) return PursueIn(m.pursue());
  if (const v1::Wander& wander = m.wander(); m.has_wander()) {
    return Wander{FromProto(wander.center()), wander.radius(), wander.speed(),
                  wander.pause_seconds(), If(wander.has_z(), wander.z())};
  }
  return std::nullopt;
}

template <typename Message>
absl::Status CheckDestinationGiven(const Message& m) {
  return m.has_destination() && !m.destination().has_position() ? Required("destination.position")
                                                                : absl::OkStatus();
}

absl::Status CheckAfterwardsGiven(const v1::Pursue& m) {
  return m.has_afterwards() && !m.afterwards().has_position()
             ? Required("pursue.afterwards.position")
             : absl::OkStatus();
}

absl::Status CheckIntentGiven(const v1::Agent& m) {
  if (m.has_wander() && !m.wander().has_center()) return Required("wander.center");
  THRONG_RETURN_IF_ERROR(CheckAfterwardsGiven(m.pursue()));
  return CheckDestinationGiven(m);
}

// For a bulk command. If it has any speeds, the order's own `speed` becomes the lowest.
template <typename Message>
absl::Status ReadSpeeds(const Message& m, std::vector<float>& speeds, float& speed) {
  if (m.speeds().empty()) return absl::OkStatus();
  if (m.speeds_size() != m.ids_size()) {
    return absl::InvalidArgumentError(absl::StrFormat("speeds has %d numbers, but there are %d ids",
                                                      m.speeds_size(), m.ids_size()));
  }
  for (const float each : m.speeds()) {
    if (each > 0 && each <= kMaxSpeed) continue;
    return absl::InvalidArgumentError(
        absl::StrFormat("speeds has %g, but each must be above 0 and at most %g", each, kMaxSpeed));
  }
  speeds.assign(m.speeds().begin(), m.speeds().end());
  speed = *std::min_element(speeds.begin(), speeds.end());
  return absl::OkStatus();
}

// A field of THRONG_AGENT_FIELDS is a number, a boolean or a Vec2.
Vec2 ValueOf(const v1::Vec2& message) { return FromProto(message); }
auto ValueOf(auto number) { return number; }

AgentUpdate ChangesIn(const v1::Agent& m) {
  AgentUpdate update{
      .desired_velocity = If(m.has_desired_velocity(), FromProto(m.desired_velocity())),
      .intent = IntentIn(m)};
#define THRONG_READ(name, ...) \
  if (m.has_##name()) update.name = ValueOf(m.name());
  THRONG_AGENT_FIELDS(THRONG_READ)
#undef THRONG_READ
  if (m.has_sensor())
    update.sensor = {m.sensor().radius(),
                     m.sensor().has_layers() ? m.sensor().layers() : kAllLayers};
  if (m.has_data()) update.data = m.data();
  return update;
}

// The settings have the same names in both types, so they go across by name.
const google::protobuf::FieldDescriptor* SettingField(const char* name) {
  return v1::Settings::descriptor()->FindFieldByName(name);
}

}  // namespace

absl::Status Required(const char* field) {
  return absl::InvalidArgumentError(absl::StrCat(field, " is required"));
}

std::vector<Vec2> FromProto(const Points& messages) {
  std::vector<Vec2> points;
  points.reserve(messages.size());
  for (const v1::Vec2& point : messages) points.push_back(FromProto(point));
  return points;
}

void ToProto(Vec2 v, v1::Vec2& message) {
  message.set_x(v.x);
  message.set_y(v.y);
}

void ToProto(const std::vector<Vec2>& points, Points& messages) {
  for (const Vec2 point : points) ToProto(point, *messages.Add());
}

absl::StatusOr<Agent> AgentFromProto(const v1::Agent& message) {
  if (!message.has_position()) return Required("position");
  if (!message.has_radius()) return Required("radius");
  THRONG_RETURN_IF_ERROR(CheckIntentGiven(message));
  Agent agent{.id = message.id(), .position = FromProto(message.position())};
  ChangesIn(message).ApplyTo(agent);
  return Validated(agent);
}

absl::StatusOr<AgentUpdate> UpdateFromProto(const v1::Agent& message) {
  THRONG_RETURN_IF_ERROR(ValidatePosition("position", FromProto(message.position())));
  THRONG_RETURN_IF_ERROR(CheckIntentGiven(message));
  AgentUpdate update = ChangesIn(message);
  THRONG_RETURN_IF_ERROR(Validate(message.id(), update));
  return update;
}

absl::StatusOr<MoveOrder> MoveFromProto(const v1::Move& message) {
  if (!message.has_destination()) return Required("destination");
  THRONG_RETURN_IF_ERROR(CheckDestinationGiven(message));
  MoveOrder order{.destination = DestinationFromProto(message.destination()),
                  .append = message.append()};
  THRONG_RETURN_IF_ERROR(ReadSpeeds(message, order.speeds, order.destination.speed));
  // A destination is as good for one id as for another.
  THRONG_RETURN_IF_ERROR(Validate(1, {.intent = order.destination}));
  if (!message.has_formation()) return order;

  const v1::Formation& formation = message.formation();
  if (!v1::FormationShape_IsValid(formation.shape())) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "formation.shape is %d, which is no shape that this server has", formation.shape()));
  }
  order.formation = {
      static_cast<Formation::Shape>(std::max(formation.shape() - v1::FORMATION_SHAPE_KEEP, 0)),
      If(formation.has_facing(), FromProto(formation.facing())),
      If(formation.has_spacing(), formation.spacing()),
      If(formation.has_sight_radius(), formation.sight_radius()), order.destination.z};
  THRONG_RETURN_IF_ERROR(Validate(*order.formation));
  if (formation.together()) order.speeds.clear();
  return order;
}

absl::StatusOr<PursueOrder> PursuitFromProto(const v1::Pursuit& message) {
  if (!message.has_pursue()) return Required("pursue");
  THRONG_RETURN_IF_ERROR(CheckAfterwardsGiven(message.pursue()));
  PursueOrder order{PursueIn(message.pursue())};
  THRONG_RETURN_IF_ERROR(ReadSpeeds(message, order.speeds, order.pursue.speed));
  THRONG_RETURN_IF_ERROR(Validate(order.pursue));
  return order;
}

absl::StatusOr<Facing> FacingFromProto(const v1::Face& message) {
  const Facing facing{message.agent(), FromProto(message.direction()), message.while_moving()};
  if (message.has_agent() && facing.agent == 0)
    return absl::InvalidArgumentError("agent is 0, but must be 1 or more");
  if (message.has_direction() && facing.direction == Vec2{})
    return absl::InvalidArgumentError("direction is (0, 0), but must not be zero");
  return Validated(facing);
}

absl::StatusOr<Displacement> DisplacementFromProto(const v1::Displace& message) {
  if (!message.has_offset()) return Required("offset");
  return Validated(Displacement{FromProto(message.offset()), message.seconds()});
}

Settings Updated(Settings settings, const v1::Settings& changes) {
  const google::protobuf::Reflection& reflection = *v1::Settings::GetReflection();
  ForEachSetting([&]<typename T>(const char* name, T Settings::*member) {
    if (!reflection.HasField(changes, SettingField(name))) return;
    if constexpr (std::is_integral_v<T>) {
      settings.*member = reflection.GetInt32(changes, SettingField(name));
    } else {
      settings.*member = reflection.GetFloat(changes, SettingField(name));
    }
  });
  return settings;
}

absl::StatusOr<Settings> Reset(Settings settings, const v1::ResetSettings& reset) {
  const Settings defaults;
  if (reset.names().empty()) return defaults;
  for (const std::string& wanted : reset.names()) {
    bool known = false;
    ForEachSetting([&](const char* name, auto member) {
      if (wanted != name) return;
      settings.*member = defaults.*member;
      known = true;
    });
    if (!known) {
      return absl::InvalidArgumentError(
          absl::StrCat("names has ", proto::Quoted(wanted), ", but there is no such setting"));
    }
  }
  return settings;
}

void ToProto(const Settings& settings, v1::Settings& message) {
  const google::protobuf::Reflection& reflection = *v1::Settings::GetReflection();
  ForEachSetting([&]<typename T>(const char* name, T Settings::*member) {
    if constexpr (std::is_integral_v<T>) {
      reflection.SetInt32(&message, SettingField(name), settings.*member);
    } else if (const std::optional<float> value = settings.*member) {
      reflection.SetFloat(&message, SettingField(name), *value);
    }
  });
}

void ToProto(const Agent& agent, v1::Agent& message) {
  message.set_id(agent.id);
  ToProto(agent.position, *message.mutable_position());
  if (const auto* destination = std::get_if<Destination>(&agent.intent)) {
    WriteIntent(*destination, *message.mutable_destination());
  } else if (const auto* pursue = std::get_if<Pursue>(&agent.intent)) {
    WriteIntent(*pursue, *message.mutable_pursue());
  } else if (const auto* wander = std::get_if<Wander>(&agent.intent)) {
    WriteIntent(*wander, *message.mutable_wander());
  } else if (const auto* follow = std::get_if<Follow>(&agent.intent)) {
    message.mutable_follow()->set_agent(follow->agent);
    message.mutable_follow()->set_speed(follow->speed);
    message.mutable_follow()->set_distance(follow->distance);
    message.mutable_follow()->set_navigate(follow->navigate);
  } else if (const auto* member = std::get_if<InFlock>(&agent.intent)) {
    message.set_flock(member->flock);
  } else {
    ToProto(agent.desired_velocity, *message.mutable_desired_velocity());
  }
  // Protobuf has a setter for a number, but none for a message.
#define THRONG_WRITE(name, ...)                         \
  [](const auto& value, auto& to) {                     \
    if constexpr (requires { to.set_##name(value); }) { \
      to.set_##name(value);                             \
    } else if constexpr (requires { *value; }) {        \
      if (value) to.set_##name(*value);                 \
    } else {                                            \
      ToProto(value, *to.mutable_##name());             \
    }                                                   \
  }(agent.name, message);
  THRONG_AGENT_FIELDS(THRONG_WRITE)
#undef THRONG_WRITE
  // Most worlds have no use for these, and JSON has no number for infinity.
  if (agent.z == 0) message.clear_z();
  if (agent.team == 0) message.clear_team();
  if (!agent.hold) message.clear_hold();
  if (agent.speed_scale == 1) message.clear_speed_scale();
  if (agent.turn_rate == kNoLimit) message.clear_turn_rate();
  if (agent.max_acceleration == kNoLimit) message.clear_max_acceleration();
  if (agent.kind == 0) message.clear_kind();
  if (agent.hidden_from == 0) message.clear_hidden_from();
  if (agent.sight_radius == 0) message.clear_sight_radius();
  if (agent.max_speed == kNoLimit) message.clear_max_speed();
  if (!agent.data.empty()) message.set_data(agent.data);
  if (agent.sensor != Sensor{}) {
    message.mutable_sensor()->set_radius(agent.sensor.radius);
    message.mutable_sensor()->set_layers(agent.sensor.layers);
  }
}

void ToProto(const Hit& hit, v1::Hit& message) {
  if (hit.agent != 0) {
    message.set_agent(hit.agent);
  } else {
    message.set_obstacle(hit.obstacle);
  }
  message.set_distance(hit.distance);
  ToProto(hit.point, *message.mutable_point());
  ToProto(hit.normal, *message.mutable_normal());
}

void ToProto(const Path& path, v1::Path& message) {
  ToProto(path.points, *message.mutable_points());
  message.set_length(path.length);
  message.set_reached(path.reached);
  message.mutable_heights()->Add(path.heights.begin(), path.heights.end());
  for (const auto& [point, id] : path.links) {
    v1::LinkTaken& link = *message.add_links();
    link.set_point(point);
    link.set_id(id);
  }
}

void ToProto(const Event& event, uint64_t tick, v1::Event& message) {
  message.set_tick(tick);
  message.set_kind(kEventKinds[static_cast<size_t>(event.kind)]);
  message.set_agent(event.agent);
  if (IsAboutLink(event.kind)) {
    message.set_link(event.other);
  } else if (event.kind == EventKind::kWaypoint) {
    message.set_waypoint(static_cast<uint32_t>(event.other));
  } else {
    message.set_other(event.other);
  }
}

Event EventFromProto(const v1::Event& message) {
  const auto kind = static_cast<EventKind>(
      std::find(kEventKinds.begin(), kEventKinds.end(), message.kind()) - kEventKinds.begin());
  return {kind, message.agent(),
          std::max({message.other(), message.link(), uint64_t{message.waypoint()}})};
}

v1::AgentStatus ToProto(AgentStatus status) {
  switch (status) {
    case AgentStatus::kIdle:
      return v1::AGENT_STATUS_IDLE;
    case AgentStatus::kMoving:
      return v1::AGENT_STATUS_MOVING;
    case AgentStatus::kArrived:
      return v1::AGENT_STATUS_ARRIVED;
    case AgentStatus::kWaiting:
      return v1::AGENT_STATUS_WAITING;
    case AgentStatus::kStuck:
      return v1::AGENT_STATUS_STUCK;
    case AgentStatus::kUnreachable:
      return v1::AGENT_STATUS_UNREACHABLE;
  }
  return v1::AGENT_STATUS_UNSPECIFIED;
}

std::string HashText(uint64_t hash) { return absl::StrFormat("%016x", hash); }

}  // namespace throng::server
