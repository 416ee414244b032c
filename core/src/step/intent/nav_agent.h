#pragma once

#include <span>
#include <vector>

#include "step/intent/nav_context.h"
#include "step/intent/target.h"

namespace throng::internal {

// What navigation has changed of one agent.
struct NavUpdate {
  Row row;
  Goal goal;
  Progress progress;
  Corridor corridor;
  Transit transit;  // If it has just set off along a link.
};

// The width of the largest free disc that touches the waypoint from outside, up to `most`.
float RoomAt(const Waypoint& corner, float most, Terrain& terrain);

// A copy of one navigating agent, which can be changed on any thread and then written back.
class NavAgent {
 public:
  NavAgent(const NavContext& nav, Row row);

  Row row() const { return row_; }
  Vec2 position() const { return body_.position; }
  Place place() const { return {body_.position, terrain.z()}; }
  float radius() const { return body_.radius; }
  const Body& body() const { return body_; }
  bool Is(OrderStatePart auto... states) const { return goal.Is(states...); }
  bool Sees(Vec2 point) { return terrain.IsClear(position(), point); }
  bool Sees(Place other) { return terrain.IsClear(place(), other); }

  // Where its present leg ends, with and without its place in a formation. For a follower, both are
  // where its leader is.
  struct Leg {
    Place end;
    Place anchor;
  };
  Leg leg() const;
  // Whether a route that ends at `end` fails to take it where it was sent, which is `wanted`.
  bool FallsShort(Place end, Place wanted);
  // If a wanderer's route does that, or leaves its circle, it walks straight as far as it can
  // instead. Returns where the route then ends.
  Place KeepToPatch(std::span<const Waypoint>& waypoints, Place end, Place wanted);

  // Of its route.
  float LengthLeft() const;
  // 0 unless it is in a large group.
  float PackRadius() const;

  // To Corridor::end, which it sees.
  void GoStraight();
  // To the furthest waypoint that it sees. It sees the first, and comes to that from `from`.
  void GoRound(Vec2 from);
  // On to its second waypoint, which it does not see, by way of a point that does.
  bool TryRejoining();
  // Takes up the lane that it now has at its next corner.
  void ChangeLane() { MoveTarget(LaneBeside(route[0])); }
  // Sets off along the link at its next waypoint, if it is there.
  bool TryLink();

  // Both ask for a path. After the first it stands meanwhile, and after the second it goes on.
  void DropPath();
  void RevisePath();
  // Notes when it began to wait.
  void JoinQueue();

  // Starts measuring its progress afresh, if the target is another.
  void SetTarget(Vec2 target);
  // Leaves its stuck timer running.
  void MoveTarget(Vec2 target);

  NavUpdate update() const;

  Goal goal;
  Progress progress;
  Corridor corridor;
  std::span<const Waypoint> route;  // What is left, which ends at Corridor::stop.
  Terrain terrain;

 private:
  // Of a pursuer.
  std::optional<Target> target() const;
  // Whether the straight lines to `point`, and on from there, are both clear.
  bool CanGoBy(Vec2 point, Place to);
  float LaneOffset(const Waypoint& corner, Vec2 forward) const;
  // Whether it can head for `beyond` without cutting inside its lane.
  bool CanSkip(const Waypoint& waypoint, Place beyond);
  Vec2 LaneBeside(const Waypoint& corner);

  const NavContext* nav_;
  Row row_;
  Body body_;
  Transit transit_;
  mutable float pack_radius_ = -1;  // Until it is first asked for.
};

// Writes them to the world. They are of different agents.
void WriteBack(const NavContext& nav, std::span<const NavUpdate> updates);

}  // namespace throng::internal
