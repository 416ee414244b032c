#pragma once

#include <optional>

#include "agents/grid.h"
#include "nav/terrain.h"
#include "step/context.h"
#include "step/intent/target.h"

namespace throng::internal {

// One pursuer's view of the ring of places round its target, and of those that it cannot shove.
class Surrounding {
 public:
  struct FreePlace {
    Vec2 position;
    float walk;  // Along the ring, from the nearest place.
  };

  // The places are `standoff` from the target, rim to rim. `goals` are those of the last step.
  Surrounding(const StepContext& step, const IntentInputs& inputs, const AgentTable& agents,
              const Goal* goals, const Grid& grid, Row row, const Target& target, float standoff)
      : step_(step),
        inputs_(inputs),
        agents_(agents),
        goals_(goals),
        grid_(grid),
        row_(row),
        target_(target),
        standoff_(standoff) {}

  // The place on the ring that is nearest to `point`.
  Vec2 PlaceNear(Vec2 point) const {
    const Target::Bearing bearing = target_.From(point);
    return point - bearing.normal * (bearing.gap - standoff_);
  }
  // Whether it can walk straight to the nearest place, and would see the target from there.
  bool CanWalkUp() const;
  // The first one, going round one way for at most `longest`. Walls end the search.
  std::optional<FreePlace> FindFreePlace(bool clockwise, float longest) const;

  bool IsFree(Vec2 place) const {
    int looks = 0;
    return ShiftToClear(place, {1, 0}, looks) == 0;
  }
  // How far it could go along the unit vector `way` before it touched a neighbour that stands firm.
  float RoomAlong(Vec2 from, Vec2 way) const;

  // The nearest neighbour that stands firm within `length` of it along the unit vector `way`.
  std::optional<Row> FirstInWay(Vec2 way, float length) const;
  // That way, turned until it is clear of those. Zero if they are all round it.
  Vec2 WayRound(Vec2 way, float length, bool clockwise) const;

 private:
  bool IsFirm(Row other) const {
    return other != row_ && !target_.Is(other) &&
           StandsFirm(agents_.motions[other], agents_.motions[row_]);
  }
  float SpacingFrom(Row other) const {
    return (body_.radius + agents_.bodies[other].radius) * step_.settings.minimum_spacing_ratio;
  }
  // Where the other stands, or is about to, if that may keep this agent from `place`.
  std::optional<Vec2> ClaimOf(Row other, Vec2 place) const;
  // How far a place must move along the unit vector `way` to be free; 0 if it is.
  float ShiftToClear(Vec2 place, Vec2 way, int& looks) const;

  const StepContext& step_;
  const IntentInputs& inputs_;
  const AgentTable& agents_;
  const Goal* const goals_;
  const Grid& grid_;
  const Row row_;
  const Target& target_;
  const float standoff_;
  const Body& body_ = agents_.bodies[row_];
};

}  // namespace throng::internal
