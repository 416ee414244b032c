#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "throng/v1/world_service.pb.h"

namespace throng::ctl {

// During a move two servers list a world. Its calls go to the one with the higher claim.
inline int ClaimOn(const v1::World& world) {
  constexpr std::array kClaims = {3, 2, 1, 0};  // Running, leaving, arriving, gone.
  return kClaims.at(std::min<size_t>(world.transfer().stage(), kClaims.size() - 1));
}

// Which server of a fleet has each world, going by what they last said. One that has stopped
// answering keeps its worlds, so their calls fail and are never sent elsewhere.
class Placement {
 public:
  // New worlds go to the first `accepting` servers.
  Placement(size_t servers, size_t accepting) : servers_(servers), accepting_(accepting) {}

  void Heard(size_t server, const v1::ListWorldsResponse& list) {
    servers_[server] = {.asked = true, .answering = true, .claims = std::map<std::string, int>()};
    for (const v1::World& world : list.worlds())
      (*servers_[server].claims)[world.name()] = ClaimOn(world);
  }

  void Missed(size_t server) {
    servers_[server].asked = true;
    servers_[server].answering = false;
  }

  // Each world's server, by index, and two keys that no world can have. "~ready" is there once
  // every server has been asked. "~accepting" is there once all have answered: until then an
  // unknown name may be a world on a server that is down, and must not be made again.
  std::map<std::string, std::string> Map() const {
    std::map<std::string, std::string> map;
    std::map<std::string, std::pair<int, bool>> best;
    for (size_t i = 0; i < servers_.size(); ++i) {
      if (!servers_[i].claims) continue;
      for (const auto& [name, claim] : *servers_[i].claims) {
        const std::pair strength(claim, servers_[i].answering);
        if (best.contains(name) && best[name] >= strength) continue;
        best[name] = strength;
        map[name] = std::to_string(i);
      }
    }
    const auto all = [&](auto test) { return std::all_of(servers_.begin(), servers_.end(), test); };
    if (all([](const Server& server) { return server.asked; })) map.emplace("~ready", "1");
    if (all([](const Server& server) { return server.claims.has_value(); }))
      map["~accepting"] = std::to_string(accepting_);
    return map;
  }

 private:
  struct Server {
    bool asked = false;
    bool answering = false;
    std::optional<std::map<std::string, int>> claims;
  };

  std::vector<Server> servers_;
  size_t accepting_;
};

}  // namespace throng::ctl
