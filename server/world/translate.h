#pragma once

// The one place where protobuf messages and core types become each other. Whatever comes in is
// checked on the way, and an error names the field.

#include <string>
#include <variant>

#include "absl/status/statusor.h"
#include "throng/agent.h"
#include "throng/event.h"
#include "throng/flock.h"
#include "throng/formation.h"
#include "throng/obstacle.h"
#include "throng/path.h"
#include "throng/query.h"
#include "throng/settings.h"
#include "throng/v1/agent.pb.h"
#include "throng/v1/command.pb.h"
#include "throng/v1/event.pb.h"
#include "throng/v1/obstacle.pb.h"
#include "throng/v1/query.pb.h"
#include "throng/v1/settings.pb.h"

namespace throng::server {

absl::Status Required(const char* field);
absl::Status CheckDistance(const char* field, float distance);

using Points = google::protobuf::RepeatedPtrField<v1::Vec2>;

inline Vec2 FromProto(const v1::Vec2& v) { return {v.x(), v.y()}; }
std::vector<Vec2> FromProto(const Points& messages);

absl::StatusOr<Agent> AgentFromProto(const v1::Agent& message);
absl::StatusOr<AgentUpdate> UpdateFromProto(const v1::Agent& message);
absl::StatusOr<Flock> FlockFromProto(const v1::Flock& message);
absl::StatusOr<Obstacle> ObstacleFromProto(const v1::Obstacle& message);
absl::StatusOr<CellPatch> PatchFromProto(const v1::SetCells& message);

absl::StatusOr<Region> RegionFromProto(const v1::Circle& message);
absl::StatusOr<Region> RegionFromProto(const v1::Rectangle& message);

struct MoveOrder {
  Destination destination;
  std::vector<float> speeds;  // Empty if all go at the destination's.
  std::optional<Formation> formation;
};
absl::StatusOr<MoveOrder> MoveFromProto(const v1::Move& message);

// It refers to the message's list of ids to ignore.
using AnyQuery = std::variant<Ray, Probe, PathRequest>;
absl::StatusOr<AnyQuery> QueryFromProto(const v1::Query& message);

// `settings` with the changes made, not yet clamped.
Settings Updated(Settings settings, const v1::Settings& changes);
absl::StatusOr<Settings> Reset(Settings settings, const v1::ResetSettings& reset);

void ToProto(Vec2 v, v1::Vec2& message);
void ToProto(const std::vector<Vec2>& points, Points& messages);
void ToProto(const Agent& agent, v1::Agent& message);
void ToProto(const Flock& flock, v1::Flock& message);
// Leaves out the cells of a tile grid.
void ToProto(const Obstacle& obstacle, v1::Obstacle& message);
void ToProto(const Settings& settings, v1::Settings& message);
void ToProto(const Hit& hit, v1::Hit& message);
void ToProto(const Path& path, v1::Path& message);
void ToProto(const Event& event, uint64_t tick, v1::Event& message);

// Its kind must be one that there is.
Event EventFromProto(const v1::Event& message);

v1::AgentStatus ToProto(AgentStatus status);

std::string HashText(uint64_t hash);

}  // namespace throng::server
