#include "world/populate.h"

#include "absl/strings/str_format.h"
#include "throng/proto/errors.h"
#include "world/map_warnings.h"
#include "world/translate.h"

namespace throng::server {
namespace {

absl::Status IdTaken(const char* what) {
  return absl::AlreadyExistsError(absl::StrFormat("an earlier %s has this id", what));
}

class Populator {
 public:
  Populator(Simulation& simulation, bool has_ground, std::vector<std::string>& warnings)
      : simulation_(simulation), warnings_(warnings), map_warnings_(has_ground) {}

  absl::Status AddGround(const v1::Scenario& scenario) {
    absl::StatusOr<Ground> ground = GroundFromProto(scenario.ground(), scenario.world().ground());
    if (!ground.ok() || scenario.ground().empty()) return ground.status();
    const auto repairs = simulation_.SetGround(*std::move(ground));
    THRONG_RETURN_IF_ERROR(proto::At("ground", repairs.status()));
    warnings_.insert(warnings_.end(), repairs->begin(), repairs->end());
    return absl::OkStatus();
  }

  template <typename Message>
  absl::Status AddAll(const char* name, const google::protobuf::RepeatedPtrField<Message>& list) {
    for (int i = 0; i < list.size(); ++i) {
      if (const absl::Status status = Add(list[i]); !status.ok())
        return proto::At(absl::StrFormat("%s[%d] (id %d)", name, i, list[i].id()), status);
    }
    return absl::OkStatus();
  }

  void CheckMap() { map_warnings_.Check(simulation_, warnings_); }

 private:
  absl::Status Add(const v1::Flock& message) {
    if (simulation_.HasFlock(message.id())) return IdTaken("flock");
    const absl::StatusOr<Flock> flock = FlockFromProto(message);
    return flock.ok() ? simulation_.PutFlock(*flock) : flock.status();
  }

  absl::Status Add(const v1::Agent& message) {
    const absl::StatusOr<Agent> agent = AgentFromProto(message);
    THRONG_RETURN_IF_ERROR(agent.status());
    map_warnings_.Note(agent->id, agent->position, If(message.has_z(), agent->z));
    map_warnings_.Note(agent->id, agent->intent);
    return simulation_.Spawn(*agent);
  }

  absl::Status Add(const v1::Obstacle& message) {
    if (simulation_.edge_count(message.id()) > 0) return IdTaken("obstacle");
    const absl::StatusOr<Obstacle> obstacle = ObstacleFromProto(message);
    THRONG_RETURN_IF_ERROR(obstacle.ok() ? simulation_.PutObstacle(*obstacle) : obstacle.status());
    if (std::ssize(warnings_) >= kMostWarnings) return absl::OkStatus();
    if (const std::optional<std::string> warning = WarningFor(*obstacle))
      warnings_.push_back(*warning);
    return absl::OkStatus();
  }

  absl::Status Add(const v1::Area& message) {
    if (simulation_.FindArea(message.id()) != nullptr) return IdTaken("area");
    absl::StatusOr<Area> area = AreaFromProto(message);
    return area.ok() ? simulation_.PutArea(*std::move(area)) : area.status();
  }

  absl::Status Add(const v1::Link& message) {
    if (simulation_.HasLink(message.id())) return IdTaken("link");
    const absl::StatusOr<Link> link = LinkFromProto(message);
    THRONG_RETURN_IF_ERROR(link.status());
    map_warnings_.Note(*link);
    return simulation_.PutLink(*link);
  }

  Simulation& simulation_;
  std::vector<std::string>& warnings_;
  MapWarnings map_warnings_;
};

}  // namespace

absl::Status Populate(const v1::Scenario& scenario, Simulation& simulation,
                      std::vector<std::string>& warnings) {
  Populator populator(simulation, !scenario.ground().empty(), warnings);
  // Agents need their floors and their flocks to be there.
  THRONG_RETURN_IF_ERROR(populator.AddGround(scenario));
  THRONG_RETURN_IF_ERROR(populator.AddAll("flocks", scenario.flocks()));
  THRONG_RETURN_IF_ERROR(populator.AddAll("agents", scenario.agents()));
  THRONG_RETURN_IF_ERROR(populator.AddAll("obstacles", scenario.obstacles()));
  THRONG_RETURN_IF_ERROR(populator.AddAll("areas", scenario.areas()));
  THRONG_RETURN_IF_ERROR(populator.AddAll("links", scenario.links()));
  populator.CheckMap();
  return absl::OkStatus();
}

}  // namespace throng::server
