#include "scenario_parts.h"

#include <utility>

namespace throng::client {

void ForEachPart(const v1::Scenario& scenario, size_t bytes,
                 const std::function<void(v1::Scenario, bool)>& send) {
  v1::Scenario part;
  *part.mutable_world() = scenario.world();
  part.set_ticks(scenario.ticks());
  size_t size = 0;
  const auto make_room_for = [&](const google::protobuf::Message& item) {
    constexpr size_t kTagAndLength = 4;
    const size_t added = item.ByteSizeLong() + kTagAndLength;
    if (size > 0 && size + added > bytes) {
      send(std::exchange(part, {}), true);
      size = 0;
    }
    size += added;
  };

  for (const v1::Flock& flock : scenario.flocks()) {
    make_room_for(flock);
    *part.add_flocks() = flock;
  }
  for (const v1::Agent& agent : scenario.agents()) {
    make_room_for(agent);
    *part.add_agents() = agent;
  }
  for (const v1::Obstacle& obstacle : scenario.obstacles()) {
    make_room_for(obstacle);
    *part.add_obstacles() = obstacle;
  }
  for (const v1::ScriptEntry& entry : scenario.script()) {
    if (entry.ByteSizeLong() <= bytes) {
      make_room_for(entry);
      *part.add_script() = entry;
      continue;
    }
    // Entries for one tick play in order, so a large one can become many. A server passes over
    // the queries.
    for (const v1::Command& command : entry.commands()) {
      make_room_for(command);
      if (part.script().empty() || part.script().rbegin()->tick() != entry.tick()) {
        part.add_script()->set_tick(entry.tick());
      }
      *part.mutable_script()->rbegin()->add_commands() = command;
    }
  }
  send(std::move(part), false);
}

}  // namespace throng::client
