#pragma once

#include "step/intent/nav_context.h"

namespace throng::internal {

// What navigation has changed of one agent.
struct NavUpdate {
  Row row;
  Goal goal;
  Progress progress;
  Corridor corridor;
};

// A copy of one navigating agent, which can be changed on any thread and then written back.
class NavAgent {
 public:
  NavAgent(const NavContext& nav, Row row);

  Vec2 position() const { return body_.position; }
  float radius() const { return body_.radius; }
  const Body& body() const { return body_; }
  bool Is(OrderStatePart auto... states) const { return goal.Is(states...); }
  bool Sees(Vec2 point) { return terrain.IsClear(position(), point); }

  // The point of its route that it is on its way to, with and without its place in a formation.
  Vec2 LegEnd() const;
  Vec2 LegAnchor() const;

  // 0 unless it is in a large group.
  float PackRadius() const;

  // To Corridor::end, which it sees.
  void GoStraight();
  // To the furthest corner that it sees on the way from `corner`, which it sees.
  void GoRound(const ReverseSearch& search, uint32_t corner);
  // Heads for `target` until it gets a path.
  void DropPath(Vec2 target);
  // Starts measuring its progress afresh, if the target is another.
  void SetTarget(Vec2 target);

  NavUpdate update() const { return {row_, goal, progress, corridor}; }

  Goal goal;
  Progress progress;
  Corridor corridor;
  Terrain terrain;
  AgentType size_class;

 private:
  float LaneOffset(const Corner& corner, Vec2 forward) const;
  // Whether it can head for `beyond` without cutting inside its lane.
  bool CanSkip(const Corner& corner, Vec2 beyond);
  Vec2 LaneBeside(const Corner& corner);

  const IntentInputs* inputs_;
  Row row_;
  Body body_;
};

// Writes them to the world. They are of different agents.
void WriteBack(const NavContext& nav, std::span<const NavUpdate> updates);

}  // namespace throng::internal
