#pragma once

// Scenes that crowd systems are known to fail, for default settings. Lengths are for agents of
// radius 0.4 and speed 2.

#include "support/scenes.h"

namespace throng::testing {

// An agent with a destination.
Agent Traveller(Vec2 from, Vec2 to, float speed = kSpeed);

// One that finds its own way there.
Agent Navigator(Vec2 from, Vec2 to, float speed = kSpeed);

// Two halls, joined by a passage along the x axis. So many in each go to the far end of the other,
// at speed 4.
Scene Passage(float width, float length, int each);

// Everyone crosses to the opposite point of a ring. It is perfectly symmetric on purpose.
Scene Ring(int count, float radius);

// Two blocks swap ends of a corridor that each of them fills.
Scene Corridor(int columns, int rows, uint64_t seed);

// Two square blocks cross at right angles.
Scene Crossing(int side, uint64_t seed);

// A room, at x below 0, empties through one door towards a point far beyond it.
Scene Door(int side, float width, uint64_t seed);

// An army is sent to the origin, where it has to pack, stop and stay still.
Scene Rally(int count, uint64_t seed);

// A block walks through a field of pillars.
Scene Forest(int side, uint64_t seed);

// A crowd with avoidance off runs into the corner of a pen whose walls have no thickness.
Scene Crush(int side, uint64_t seed);

// The same scene in another unit of length.
Scene Scaled(Scene scene, float factor);

}  // namespace throng::testing
