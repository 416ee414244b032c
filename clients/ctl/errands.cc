// Fills a map with agents who walk from one place to the next, as a game backend would: it asks the
// server where there is room, and gives a new order on each event that ends the last.

#include <algorithm>
#include <cmath>
#include <map>
#include <random>
#include <span>

#include "commands.h"
#include "live.h"
#include "map_sampler.h"
#include "throng/proto/errors.h"

namespace throng::ctl {
namespace {

// In cells. Two agents can then pass each other in a door of two cells.
constexpr float kUsualRadius = 0.3F;
constexpr float kRadiiPerSecond = 7;
// In squared radii: enough to look busy, and to leave the doors passable.
constexpr double kGroundPerAgent = 140;
constexpr uint32_t kMostUnasked = 3000;

// Agents who walk to one place share the search for their routes.
constexpr size_t kPlaces = 64;
constexpr size_t kProbesAtOnce = 1000;
constexpr size_t kLeastProbes = 4000;
// Of a map that has little room.
constexpr size_t kMostProbes = 200'000;

// Places that can reach each other.
using District = std::vector<v1::Place>;

v1::Vec2 PlanOf(const v1::Place& place) {
  v1::Vec2 point;
  point.set_x(place.x());
  point.set_y(place.y());
  return point;
}

class Town {
 public:
  Town(const client::Client& client, const DemoOptions& options, const maps::ImportedMap& map)
      : client_(client),
        world_(options.world),
        sampler_(map),
        radius_(options.radius.value_or(kUsualRadius * map.cell_size)) {}

  // Returns how many it has spawned.
  absl::StatusOr<size_t> Populate(std::optional<uint32_t> wanted) {
    while (probes_ < kLeastProbes || (open_.size() < kPlaces && probes_ < kMostProbes))
      THRONG_RETURN_IF_ERROR(Probe());
    const absl::StatusOr<double> share_in_districts = FindDistricts();
    THRONG_RETURN_IF_ERROR(share_in_districts.status());
    const double ground = *share_in_districts * static_cast<double>(open_.size()) /
                          static_cast<double>(probes_) * sampler_.area();
    const size_t count = wanted.value_or(static_cast<uint32_t>(
        std::clamp<double>(ground / (kGroundPerAgent * radius_ * radius_), 2, kMostUnasked)));
    if (static_cast<double>(count) * 4 * radius_ * radius_ > ground && count > 2) {
      return absl::InvalidArgumentError(
          absl::StrFormat("the map has room for about %.0f agents of radius %g; give fewer "
                          "--agents or a smaller --radius",
                          ground / (4 * radius_ * radius_), radius_));
    }

    constexpr int kSpawnsAtOnce = 10'000;
    v1::CommandBatch batch;
    while (homes_.size() < count && !LiveView::interrupted()) {
      while (open_.empty()) THRONG_RETURN_IF_ERROR(Probe());
      const v1::Place spot = open_.back();
      open_.pop_back();
      const absl::StatusOr<District*> home = DistrictOf(spot);
      THRONG_RETURN_IF_ERROR(home.status());
      if (*home == nullptr) continue;
      homes_.push_back(*home);
      v1::Agent& agent = *batch.add_commands()->mutable_spawn();
      agent.set_id(homes_.size());
      *agent.mutable_position() = PlanOf(spot);
      agent.set_z(spot.z());
      agent.set_radius(radius_);
      agent.set_layer(1U << agent.id() % 4);
      SendOnErrand(agent);
      if (batch.commands_size() == kSpawnsAtOnce || homes_.size() == count)
        THRONG_RETURN_IF_ERROR(client_.Submit(world_, std::exchange(batch, {})).status());
    }
    return homes_.size();
  }

  // An order for each agent that has arrived or given up.
  v1::CommandBatch OrdersAfter(const v1::Frame& frame) {
    v1::CommandBatch batch;
    for (const v1::Event& event : frame.events()) {
      // Another client may have spawned agents of its own.
      if (event.agent() > homes_.size()) continue;
      errands_done_ += event.kind() == v1::EVENT_KIND_ARRIVED;
      if (event.kind() != v1::EVENT_KIND_ARRIVED && event.kind() != v1::EVENT_KIND_STUCK &&
          event.kind() != v1::EVENT_KIND_UNREACHABLE) {
        continue;
      }
      v1::Agent& agent = *batch.add_commands()->mutable_update();
      agent.set_id(event.agent());
      SendOnErrand(agent);
    }
    return batch;
  }

  uint64_t errands_done() const { return errands_done_; }
  float radius() const { return radius_; }

 private:
  float Between(float low, float high) {
    return std::uniform_real_distribution(low, high)(random_);
  }

  // Adds random spots where an agent fits to `open_`.
  absl::Status Probe() {
    v1::QueryBatch batch;
    std::vector<v1::Place> spots;
    for (size_t i = 0; i < kProbesAtOnce; ++i) {
      const v1::Place& spot = spots.emplace_back(sampler_.Draw(random_));
      v1::Overlap& overlap = *batch.add_queries()->mutable_overlap();
      overlap.set_include_obstacles(true);
      overlap.set_max_hits(1);
      overlap.set_z(spot.z());
      v1::Circle& circle = *overlap.mutable_circle();
      circle.set_radius(radius_);
      *circle.mutable_center() = PlanOf(spot);
    }
    const absl::StatusOr<v1::QueryBatchResult> answers = client_.Query(world_, batch);
    THRONG_RETURN_IF_ERROR(answers.status());
    for (int i = 0; i < answers->results_size(); ++i) {
      if (answers->results(i).hits().empty()) open_.push_back(spots[i]);
    }
    probes_ += kProbesAtOnce;
    return absl::OkStatus();
  }

  absl::StatusOr<bool> Reaches(const v1::Place& start, const v1::Place& goal) const {
    v1::QueryBatch batch;
    auto& path = *batch.add_queries()->mutable_path();
    *path.mutable_start() = PlanOf(start);
    *path.mutable_goal() = PlanOf(goal);
    path.set_start_z(start.z());
    path.set_goal_z(goal.z());
    path.set_radius(radius_);
    // The first queries on a large map run out of work, and each builds more of what the next
    // needs.
    constexpr int kMostTries = 200;
    absl::StatusOr<v1::QueryBatchResult> answer = client_.Query(world_, batch);
    for (int tries = 1; absl::IsResourceExhausted(answer.status()) && tries < kMostTries &&
                        !LiveView::interrupted();
         ++tries)
      answer = client_.Query(world_, batch);
    if (!answer.ok()) return answer.status();
    return answer->results(0).path().reached();
  }

  // Null if it reaches none.
  absl::StatusOr<District*> DistrictOf(const v1::Place& spot) {
    // The nearest place is the likeliest, and a short path is quick to find.
    const auto distance = [&](const v1::Place& place) {
      return std::hypot(place.x() - spot.x(), place.y() - spot.y(), place.z() - spot.z());
    };
    std::multimap<float, std::pair<District*, v1::Place>> nearest;
    for (District& district : districts_) {
      const v1::Place place = std::ranges::min(district, {}, distance);
      nearest.insert({distance(place), {&district, place}});
    }
    for (const auto& entry : nearest) {
      const auto& [district, place] = entry.second;
      const absl::StatusOr<bool> linked = Reaches(spot, place);
      THRONG_RETURN_IF_ERROR(linked.status());
      if (*linked) return district;
    }
    return nullptr;
  }

  // Returns the share of the open ground that lies in them.
  absl::StatusOr<double> FindDistricts() {
    const size_t places = std::min(kPlaces, open_.size());
    for (const v1::Place& place : std::span(open_).first(places)) {
      const absl::StatusOr<District*> district = DistrictOf(place);
      THRONG_RETURN_IF_ERROR(district.status());
      (*district != nullptr ? **district : districts_.emplace_back()).push_back(place);
    }
    const size_t lonely =
        std::erase_if(districts_, [](const District& district) { return district.size() < 2; });
    if (!districts_.empty()) return 1 - static_cast<double>(lonely) / static_cast<double>(places);
    return absl::InvalidArgumentError(
        absl::StrFormat("the map has no room for an agent of radius %g to walk; give a smaller "
                        "--radius, or another --layer",
                        radius_));
  }

  void SendOnErrand(v1::Agent& agent) {
    v1::Destination& destination = *agent.mutable_destination();
    const District& home = *homes_[agent.id() - 1];
    const v1::Place& place = home[random_() % home.size()];
    *destination.mutable_position() = PlanOf(place);
    destination.set_z(place.z());
    // Another speed also makes it a new order if the place is the same again.
    destination.set_speed(radius_ * kRadiiPerSecond * Between(0.8F, 1.2F));
    destination.set_navigate(true);
  }

  const client::Client& client_;
  const std::string world_;
  const MapSampler sampler_;
  const float radius_;
  std::mt19937 random_{1};
  size_t probes_ = 0;
  std::vector<v1::Place> open_;
  std::vector<District> districts_;
  std::vector<const District*> homes_;  // Of each agent.
  uint64_t errands_done_ = 0;
};

absl::Status Drive(const client::Client& client, const DemoOptions& options,
                   const maps::ImportedMap& map) {
  LiveView live(options.seconds);
  Town town(client, options, map);
  v1::Open open;
  open.set_world(options.world);
  open.mutable_view()->set_omit_agents(true);
  const auto session = client.Join(open);
  THRONG_RETURN_IF_ERROR(session.status());
  const absl::StatusOr<size_t> agents = town.Populate(options.agents);
  THRONG_RETURN_IF_ERROR(agents.status());
  absl::PrintF("%d agents of radius %g are on errands in world \"%s\". Ctrl-C stops.\n", *agents,
               town.radius(), options.world);
  live.Restart();
  for (;;) {
    const auto next = live.NextFrame(**session);
    if (!next.ok() || !next->has_value()) return next.status();
    const v1::Frame& frame = **next;
    if (v1::CommandBatch orders = town.OrdersAfter(frame); !orders.commands().empty())
      (*session)->Submit(std::move(orders));
    live.Show(absl::StrFormat(
        "tick %d | tick time %.2f ms | %d errands done | %d agents await a route", frame.tick(),
        frame.stats().step_ms(), town.errands_done(), frame.stats().awaiting_routes()));
  }
}

}  // namespace

absl::Status RunErrandsDemo(const client::Client& client, const DemoOptions& options) {
  absl::StatusOr<maps::ImportedMap> map = ImportAloud(options.map);
  THRONG_RETURN_IF_ERROR(map.status());
  if (options.tick_rate) map->scenario.mutable_world()->set_tick_rate(*options.tick_rate);
  const auto made = client.LoadScenario(options.world, map->scenario);
  THRONG_RETURN_IF_ERROR(made.status());
  for (const std::string& warning : made->warnings()) PrintWarning(warning);
  absl::Status status = Drive(client, options, *map);
  status.Update(client.DeleteWorld(options.world));
  return status;
}

}  // namespace throng::ctl
