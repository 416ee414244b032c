#pragma once

#include "throng/intent.h"

namespace throng::internal {

// What an agent remembers while it is in traffic. All times are in seconds.
struct TrafficState {
  AgentId id = 0;
  // How much longer it stays in traffic. A passage renews it, and each agent hands a little less on
  // to those beside it, so it also bounds how far traffic spreads.
  float involvement = 0;
  float wait_left = 0;   // It lets the other direction pass for this much longer.
  float waited = 0;      // Since its last turn.
  float claim_left = 0;  // It has right of way for this much longer.
  float in_passage = 0;  // For how long it has had that.
  // If not 0, its direction's turn is ending: those behind it must wait this long to go in.
  float closing = 0;
  float blocked = 0;  // For how long its right of way has got it nowhere.
  // While it leads the way out of a corner or a dead end: the direction that it last took.
  Vec2 way_out;
  // An agent without an order that has made way: how fast, or else 0, and where it stood before.
  float borrowed_speed = 0;
  Vec2 home;
};

}  // namespace throng::internal
