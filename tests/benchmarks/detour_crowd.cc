#include "benchmarks/detour_crowd.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "DetourCrowd.h"
#include "DetourNavMesh.h"
#include "DetourNavMeshBuilder.h"

namespace throng::testing {
namespace {

// No agent reaches the edge in a benchmark's few seconds.
constexpr float kMargin = 100;

void Require(bool holds, const char* what) {
  if (!holds) throw std::runtime_error(what);
}

void BuildFloor(float extent, dtNavMesh& mesh) {
  const auto size = static_cast<uint16_t>(extent + 2 * kMargin);
  const std::array<uint16_t, 12> corners = {0, 0, 0, 0, 0, size, size, 0, size, size, 0, 0};
  constexpr uint16_t kBorder = 0x800F;
  const std::array<uint16_t, 8> polygon = {0, 1, 2, 3, kBorder, kBorder, kBorder, kBorder};
  const uint16_t flags = 1;
  const uint8_t area = 0;
  dtNavMeshCreateParams params{};
  params.verts = corners.data();
  params.vertCount = 4;
  params.polys = polygon.data();
  params.polyFlags = &flags;
  params.polyAreas = &area;
  params.polyCount = 1;
  params.nvp = 4;
  params.bmin[0] = params.bmin[2] = -kMargin;
  params.bmax[0] = params.bmax[2] = extent + kMargin;
  params.bmax[1] = params.cs = params.ch = params.walkableClimb = 1;
  params.walkableHeight = 2;
  params.walkableRadius = kRadius;
  uint8_t* data = nullptr;
  int bytes = 0;
  Require(dtCreateNavMeshData(&params, &data, &bytes), "cannot build a navigation mesh");
  Require(dtStatusSucceed(mesh.init(data, bytes, DT_TILE_FREE_DATA)),
          "cannot load the navigation mesh");
}

}  // namespace

DetourCrowd::DetourCrowd(const Scene& scene)
    : mesh_(dtAllocNavMesh(), dtFreeNavMesh), crowd_(dtAllocCrowd(), dtFreeCrowd) {
  float extent = 0;
  for (const Agent& agent : scene.agents)
    extent = std::max({extent, agent.position.x, agent.position.y});
  BuildFloor(extent, *mesh_);
  Require(crowd_->init(static_cast<int>(scene.agents.size()), kRadius, mesh_.get()),
          "cannot make a crowd");
  for (const Agent& agent : scene.agents) {
    dtCrowdAgentParams params{};
    params.radius = agent.radius;
    params.height = 2;
    params.maxAcceleration = 8;
    params.maxSpeed = Length(agent.desired_velocity);
    params.collisionQueryRange = scene.settings.neighbor_distance.value_or(6 * kRadius);
    params.updateFlags = DT_CROWD_OBSTACLE_AVOIDANCE;
    const std::array position = {agent.position.x, 0.0F, agent.position.y};
    const std::array velocity = {agent.desired_velocity.x, 0.0F, agent.desired_velocity.y};
    Require(
        crowd_->requestMoveVelocity(crowd_->addAgent(position.data(), &params), velocity.data()),
        "cannot add an agent");
  }
}

void DetourCrowd::Step(float seconds) { crowd_->update(seconds, nullptr); }

double DetourCrowd::MeanSpeed() const {
  double sum = 0;
  for (int i = 0; i < crowd_->getAgentCount(); ++i) {
    sum += std::hypot(crowd_->getAgent(i)->vel[0], crowd_->getAgent(i)->vel[2]);
  }
  return sum / crowd_->getAgentCount();
}

}  // namespace throng::testing
