#include "support/chaos.h"

#include <cmath>

namespace throng::testing {

Chaos::Chaos(uint64_t seed, int agents, float scale)
    : random_(seed),
      agents_(agents),
      scale_(scale),
      extent_(0.7F * scale * std::sqrt(static_cast<float>(agents))) {
  scene_.flocks = {AnyFlock(1), AnyFlock(2)};
  for (int i = 1; i <= agents; ++i) scene_.Add(AnyAgent(i));
  for (int i = 1; i <= agents / 40 + 4; ++i) scene_.Add(AnyObstacle(i));
  const float edge = 1.1F * extent_;
  scene_.Add(Obstacle{
      .shape =
          Polygon{{{-edge, -edge}, {edge, -edge}, {edge, edge}, {-edge, 0.7F * edge}}, {}, true},
      .collides_with = 2});
}

Chaos& Chaos::WithLevel(bool has_ground) {
  has_level_ = true;
  if (has_ground) scene_.ground = Storeys(extent_).ground;
  for (Agent& agent : scene_.agents) agent.z = AnyPlace().z;
  for (Obstacle& obstacle : scene_.obstacles) {
    if (random_.Chance(0.5F)) obstacle.z = AnyPlace().z;
  }
  for (int id = 1; id <= 4; ++id) scene_.areas.push_back(AnyArea(id));
  for (int id = 1; id <= 12; ++id) scene_.links.push_back(AnyLink(id));
  return *this;
}

Place Chaos::AnyPlace() { return {random_.Within(extent_), random_.OneOf({0.0F, 4.0F})}; }

Area Chaos::AnyArea(AreaId id) {
  const Place place = AnyPlace();
  const float size = scale_ * random_.Between(1, 6);
  return {.id = id,
          .polygon = {{place.position + Vec2{-size, -size}, place.position + Vec2{size, -size},
                       place.position + Vec2{0, size}}},
          .cost = random_.OneOf({0.5F, 1.0F, 4.0F}),
          .speed_scale = random_.OneOf({0.5F, 1.0F, 2.0F}),
          .layers = random_.OneOf({kAllLayers, 1U}),
          .z = random_.OneOf<std::optional<float>>({std::nullopt, place.z})};
}

Link Chaos::AnyLink(LinkId id) {
  return {id,
          AnyPlace(),
          AnyPlace(),
          random_.OneOf({0.0F, 0.2F, 1.0F}),
          random_.Chance(0.5F),
          random_.OneOf({kAllLayers, kAllLayers, 2U})};
}

void Chaos::MeddleWithLevel(Simulation& simulation) {
  const uint64_t item = 1 + random_.Below(4);
  if (random_.Chance(0.1F)) simulation.PutArea(AnyArea(item)).IgnoreError();
  if (random_.Chance(0.05F)) simulation.RemoveArea(item).IgnoreError();
  if (random_.Chance(0.1F)) simulation.PutLink(AnyLink(item)).IgnoreError();
  if (random_.Chance(0.05F)) simulation.RemoveLink(item).IgnoreError();
  const auto any_id = [&] { return 1 + random_.Below(agents_); };
  const AgentId id = any_id();
  const Place place = AnyPlace();
  const Follow follow{any_id(), 20 * scale_, scale_, true};
  simulation.Update(id, {.intent = follow}).IgnoreError();
  simulation.TeleportTo(any_id(), place).IgnoreError();
  simulation.Update(any_id(), {.z = place.z}).IgnoreError();
  // The same few chase a point that keeps moving.
  const AgentId chasers[] = {1, 2, 3, 4};
  const Vec2 quarry = Vec2{-extent_ / 2, 0} + random_.Within(scale_);
  simulation.Send(chasers, {.position = quarry, .speed = 10 * scale_, .navigate = true, .z = 4})
      .IgnoreError();
}

Chaos& Chaos::WithUnits() {
  has_units_ = true;
  for (Agent& agent : scene_.agents) {
    for (int i = 0; i < 4; ++i) AnyUnitUpdate(agent.id).ApplyTo(agent);
  }
  return *this;
}

Pursue Chaos::AnyPursuit(AgentId id) {
  Pursue pursue{.speed = scale_ * random_.OneOf({3.0F, 20.0F}),
                .range = scale_ * random_.OneOf({0.0F, 0.2F, 4.0F}),
                .navigate = random_.Chance(0.5F)};
  if (random_.Chance(0.2F)) {
    pursue.obstacle = 1 + random_.Below(scene_.obstacles.size());
  } else {
    pursue.agent = 1 + (id + random_.Below(std::min<size_t>(agents_ - 1, 20))) % agents_;
  }
  if (random_.Chance(0.2F)) pursue.blocked_by = 2;
  if (random_.Chance(0.2F)) pursue.leash = 3 * scale_;
  if (random_.Chance(0.2F)) pursue.afterwards = Destination{random_.Within(extent_), scale_};
  return pursue;
}

AgentUpdate Chaos::AnyUnitUpdate(AgentId id) {
  switch (random_.Below(8)) {
    case 0:
      return {.intent = AnyPursuit(id)};
    case 1:
      return {.intent = Wander{random_.Within(extent_), 5 * scale_, 10 * scale_, 0.2F}};
    case 2:
      return {.hold = random_.Chance(0.3F), .speed_scale = random_.OneOf({0.0F, 0.5F, 1.0F, 2.0F})};
    case 3:
      return {.turn_rate = random_.OneOf({2.0F, kNoLimit}),
              .max_acceleration = random_.OneOf({5 * scale_, kNoLimit})};
    case 4:
      return {.sensor = Sensor{scale_ * random_.OneOf({0.0F, 1.0F, 3.0F, 12.0F}),
                               random_.OneOf({1U, 2U, kAllLayers})}};
    case 5:
      return {.heading = random_.Between(-9, 9),
              .kind = random_.OneOf({0U, 7U}),
              .data = std::string(random_.Below(kMaxDataBytes + 1), static_cast<char>(id))};
    default:
      return {.team = random_.OneOf({0U, 1U, kMaxTeam})};
  }
}

void Chaos::MeddleWithUnits(Simulation& simulation) {
  const auto any_id = [&] { return 1 + random_.Below(agents_); };
  for (int i = 0; i < 4; ++i) {
    const AgentId id = any_id();
    simulation.Update(id, AnyUnitUpdate(id)).IgnoreError();
  }
  const AgentId squad[] = {any_id(), any_id(), any_id()};
  if (random_.Chance(0.5F)) {
    simulation.SendAfter(squad, AnyPursuit(squad[0])).IgnoreError();
  } else {
    const Destination next{.position = random_.Within(extent_),
                           .speed = 9 * scale_,
                           .navigate = random_.Chance(0.5F),
                           .report_waypoints = true};
    simulation.Append(squad, next).IgnoreError();
  }
  const Displacement blow{random_.Within(3 * scale_), random_.OneOf({0.0F, 0.2F})};
  simulation.Displace(any_id(), blow).IgnoreError();
  const Facing facing =
      random_.Chance(0.5F) ? Facing{any_id()} : Facing{0, random_.Direction(), true};
  simulation.Face(any_id(), facing).IgnoreError();
}

CellPatch Chaos::AnyPatch() {
  const auto below = [&](size_t count) { return static_cast<uint32_t>(random_.Below(count)); };
  return {below(kGridSide - 2), below(kGridSide - 2), 1 + below(3), 1 + below(3),
          random_.Chance(0.5F)};
}

Agent Chaos::AnyAgent(AgentId id) {
  const float rare_size = random_.OneOf({0.02F, 0.08F, 1.5F, 4.0F});
  const float speed = random_.Chance(0.01F) ? 200 : random_.OneOf({0.0F, 1.0F, 2.0F, 6.0F});
  return {
      .id = id,
      .position = random_.Within(extent_),
      .radius =
          scale_ * (random_.Chance(0.03F) ? rare_size : random_.OneOf({0.25F, 0.4F, 0.4F, 0.7F})),
      .desired_velocity = random_.Direction() * (speed * scale_),
      .intent = AnyIntent(id),
      .mass = random_.OneOf({0.5F, 1.0F, 1.0F, 8.0F}),
      .avoidance_priority = random_.OneOf({-1, 0, 0, 0, 1}),
      .avoidance_weight = random_.OneOf({0.0F, 1.0F, 1.0F, 2.0F}),
      .correction_velocity_weight = random_.OneOf({0.0F, 1.0F}),
      .maximum_correction_speed = random_.OneOf({0.0F, 0.0F, scale_}),
      .layer = random_.OneOf({1U, 1U, 2U, 3U}),
      .collision_mask = random_.OneOf({kAllLayers, kAllLayers, kAllLayers, 1U, 0U}),
      .contact_event_mask = random_.OneOf({0U, 1U, 2U}),
      .active = !random_.Chance(0.03F),
      .immediate_velocity = random_.Chance(0.2F),
      .direct_control = random_.Chance(0.05F),
      .stable_contact_resolution = random_.Chance(0.05F),
  };
}

Intent Chaos::AnyIntent(AgentId id) {
  const float speed = scale_ * random_.OneOf({2.0F, 20.0F});
  switch (random_.Below(10)) {
    case 0:
      return Destination{{}, speed};
    case 1:
      return Destination{
          random_.Within(extent_), speed, {random_.Within(extent_)}, random_.Chance(0.5F)};
    case 2:
      return Follow{1 + (id + random_.Below(agents_ - 1)) % agents_, speed, scale_};
    case 3:
      return InFlock{random_.OneOf({1U, 2U})};
    case 4:
      return Destination{.position = {extent_ / 2, 0},
                         .speed = speed,
                         .navigate = true,
                         .offset = random_.OneOf({Vec2{}, random_.Within(3 * scale_)})};
    case 5:
      return Destination{
          random_.Within(extent_), speed, {random_.Within(extent_)}, random_.Chance(0.5F), true};
    default:
      return {};
  }
}

Flock Chaos::AnyFlock(FlockId id) {
  const Behavior homing{"composite",
                        1,
                        {},
                        {{"stay_in_radius", 1, {0, 0, extent_}},
                         {"seek", 0.1F, {0, 0}},
                         {"flee", 1, {0, 0, scale_}}}};
  return {id,
          scale_ * random_.Between(2, 6),
          scale_ * 3,
          {{"cohesion"}, {"alignment"}, {"avoidance", 2, {scale_}}, homing}};
}

Obstacle Chaos::AnyObstacle(ObstacleId id) {
  const Vec2 center = random_.Within(extent_);
  const auto nearby = [&] { return center + random_.Within(3 * scale_); };
  const float radius = scale_ * random_.OneOf({0.0F, 0.3F});
  Obstacle obstacle{.id = id, .collides_with = random_.OneOf({kAllLayers, kAllLayers, 1U})};
  if (id <= kGrids) {
    obstacle.grid =
        TileGrid::Create({center, {scale_, 0.7F * scale_}, kGridSide, kGridSide}).value();
    for (int i = 0; i < 6; ++i) obstacle.grid->Apply(AnyPatch()).IgnoreError();
    return obstacle;
  }
  switch (random_.Below(5)) {
    case 3: {
      const auto triangle = [&](float size) {
        return std::vector{center + Vec2{-size, -size}, center + Vec2{size, -size},
                           center + Vec2{0, size}};
      };
      obstacle.shape = Polygon{triangle(3 * scale_), {triangle(1.5F * scale_)}};
      break;
    }
    case 0:
      obstacle.shape = Circle{center, radius + scale_};
      break;
    case 1:
      obstacle.shape = Segment{nearby(), nearby(), radius};
      break;
    case 2:
      obstacle.shape = Polyline{{nearby(), nearby(), nearby()}, radius};
      break;
    default:
      obstacle.shape = Polygon{{nearby(), nearby(), nearby()}};
  }
  return obstacle;
}

AgentUpdate Chaos::AnyUpdate(AgentId id) {
  const Agent model = AnyAgent(id);
  switch (random_.Below(6)) {
    case 4:
      return {.intent = model.intent};
    case 0:
      return {.radius = model.radius, .mass = model.mass};
    case 1:
      return {.layer = model.layer, .collision_mask = model.collision_mask};
    case 2:
      return {.contact_event_mask = model.contact_event_mask};
    case 3:
      return {.active = random_.Chance(0.5F)};
    default:
      return {.direct_control = random_.Chance(0.5F)};
  }
}

std::set<AgentId> Chaos::Meddle(Simulation& simulation) {
  std::set<AgentId> departed;
  // Quiet ticks take other paths through the sort.
  if (random_.Chance(0.3F)) return departed;
  if (has_level_) MeddleWithLevel(simulation);
  if (has_units_) MeddleWithUnits(simulation);
  if (random_.Chance(0.05F)) simulation.RemoveFlock(2).IgnoreError();
  if (random_.Chance(0.2F)) simulation.PutFlock(AnyFlock(2)).IgnoreError();
  if (const CellPatch patch = AnyPatch(); random_.Chance(0.4F))
    simulation.SetCells(1 + random_.Below(kGrids), patch).IgnoreError();
  for (int i = 0; i < 8; ++i) {
    const AgentId id = 1 + random_.Below(scene_.agents.size());
    const ObstacleId obstacle = 1 + random_.Below(scene_.obstacles.size());
    switch (random_.Below(8)) {
      case 0:
        simulation.Despawn(id).IgnoreError();
        departed.insert(id);
        break;
      case 1:
        simulation.Despawn(id).IgnoreError();
        departed.insert(id);
        simulation.Spawn(AnyAgent(id)).IgnoreError();
        break;
      case 2:
        simulation.Teleport(id, random_.Within(extent_), i % 2 == 0).IgnoreError();
        break;
      case 3:
        simulation.Steer(id, AnyAgent(id).desired_velocity).IgnoreError();
        break;
      case 4:
        (i % 2 == 0 ? simulation.PutObstacle(AnyObstacle(obstacle))
                    : simulation.RemoveObstacle(obstacle))
            .IgnoreError();
        break;
      default:
        const AgentUpdate update = AnyUpdate(id);
        simulation.Update(id, update).IgnoreError();
        if (update.active == false) departed.insert(id);
    }
  }
  return departed;
}

}  // namespace throng::testing
