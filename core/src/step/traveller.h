#pragma once

#include "route/atlas.h"
#include "step/tick.h"

namespace throng::internal {

// A copy of one navigating agent, which can be changed on any thread and then written back.
class Traveller {
 public:
  Traveller(const Tick& tick, Row row);

  Vec2 position() const { return body_.position; }
  float radius() const { return body_.radius; }
  bool Has(uint32_t flags) const { return (goal.state & flags) != 0; }
  bool Sees(Vec2 point) { return terrain.IsClear(position(), point); }

  // The point of its route that it is on its way to, with and without its place in a formation.
  Vec2 LegEnd() const;
  Vec2 LegAnchor() const;

  // 0 unless it is in an army.
  float PackRadius() const;

  // To Course::end, which it sees.
  void GoStraight();
  // To the furthest corner that it sees on the way from `corner`, which it sees.
  void GoRound(const Field& field, uint32_t corner);
  // Heads for `target` until it gets a route.
  void Lose(Vec2 target);
  // Starts measuring its progress afresh, if the target is another.
  void Aim(Vec2 target);

  Revision revision() const { return {row_, goal, progress, course}; }

  Goal goal;
  Progress progress;
  Course course;
  Terrain terrain;
  Berth size_class;

 private:
  float LaneOffset(const Corner& corner, Vec2 forward) const;
  // Whether it can head for `beyond` without cutting inside its lane.
  bool CanSkip(const Corner& corner, Vec2 beyond);
  Vec2 LaneBeside(const Corner& corner);

  const Tick* tick_;
  Row row_;
  Body body_;
};

// Writes them to the world. They are of different agents.
void Apply(const Tick& tick, std::span<const Revision> revisions);

}  // namespace throng::internal
