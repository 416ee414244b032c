#include "world/translate.h"

#include <type_traits>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "throng/internal/agent_fields.h"
#include "throng/proto/errors.h"

namespace throng::server {
namespace {

// In the order of EventKind.
constexpr std::array kEventKinds = {v1::EVENT_KIND_CONTACT_EXIT, v1::EVENT_KIND_CONTACT_ENTER,
                                    v1::EVENT_KIND_ARRIVED,      v1::EVENT_KIND_STUCK,
                                    v1::EVENT_KIND_LEADER_LOST,  v1::EVENT_KIND_UNREACHABLE,
                                    v1::EVENT_KIND_LINK_ENTER,   v1::EVENT_KIND_LINK_EXIT};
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
          If(m.has_z(), m.z())};
}

std::optional<Intent> IntentIn(const v1::Agent& m) {
  if (m.has_destination()) return DestinationFromProto(m.destination());
  if (m.has_follow())
    return Follow{m.follow().agent(), m.follow().speed(), m.follow().distance(),
                  m.follow().navigate()};
  if (m.has_flock()) return InFlock{m.flock()};
  return std::nullopt;
}

template <typename Message>
absl::Status CheckDestinationGiven(const Message& m) {
  return m.has_destination() && !m.destination().has_position() ? Required("destination.position")
                                                                : absl::OkStatus();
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
  THRONG_RETURN_IF_ERROR(CheckDestinationGiven(message));
  Agent agent{.id = message.id(), .position = FromProto(message.position())};
  ChangesIn(message).ApplyTo(agent);
  return Validated(agent);
}

absl::StatusOr<AgentUpdate> UpdateFromProto(const v1::Agent& message) {
  THRONG_RETURN_IF_ERROR(ValidatePosition("position", FromProto(message.position())));
  THRONG_RETURN_IF_ERROR(CheckDestinationGiven(message));
  AgentUpdate update = ChangesIn(message);
  THRONG_RETURN_IF_ERROR(Validate(message.id(), update));
  return update;
}

absl::StatusOr<MoveOrder> MoveFromProto(const v1::Move& message) {
  if (!message.has_destination()) return Required("destination");
  THRONG_RETURN_IF_ERROR(CheckDestinationGiven(message));
  MoveOrder order{DestinationFromProto(message.destination()),
                  {message.speeds().begin(), message.speeds().end()}};
  if (!order.speeds.empty() && message.speeds_size() != message.ids_size()) {
    return absl::InvalidArgumentError(absl::StrFormat("speeds has %d numbers, but there are %d ids",
                                                      message.speeds_size(), message.ids_size()));
  }
  for (const float speed : order.speeds) {
    if (speed > 0 && speed <= kMaxSpeed) continue;
    return absl::InvalidArgumentError(absl::StrFormat(
        "speeds has %g, but each must be above 0 and at most %g", speed, kMaxSpeed));
  }
  if (!order.speeds.empty())
    order.destination.speed = *std::min_element(order.speeds.begin(), order.speeds.end());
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
      If(formation.has_sight(), formation.sight()), order.destination.z};
  THRONG_RETURN_IF_ERROR(Validate(*order.formation));
  if (formation.together()) order.speeds.clear();
  return order;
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
    ToProto(destination->position, *message.mutable_destination()->mutable_position());
    ToProto(destination->waypoints, *message.mutable_destination()->mutable_waypoints());
    message.mutable_destination()->set_speed(destination->speed);
    message.mutable_destination()->set_patrol(destination->patrol);
    message.mutable_destination()->set_navigate(destination->navigate);
    if (destination->offset != Vec2{})
      ToProto(destination->offset, *message.mutable_destination()->mutable_offset());
    if (destination->z) message.mutable_destination()->set_z(*destination->z);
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
    } else {                                            \
      ToProto(value, *to.mutable_##name());             \
    }                                                   \
  }(agent.name, message);
  THRONG_AGENT_FIELDS(THRONG_WRITE)
#undef THRONG_WRITE
  // So an agent of a flat world reads as it always has.
  if (agent.z == 0) message.clear_z();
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
  } else {
    message.set_other(event.other);
  }
}

Event EventFromProto(const v1::Event& message) {
  const auto kind = static_cast<EventKind>(
      std::find(kEventKinds.begin(), kEventKinds.end(), message.kind()) - kEventKinds.begin());
  return {kind, message.agent(), IsAboutLink(kind) ? message.link() : message.other()};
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
