// Times a view and each kind of query in two worlds of equal density, one ten times the other.
// Then times the frames of a team's view.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ctime>
#include <functional>
#include <vector>

#include "absl/strings/str_format.h"
#include "stream/shared_view.h"
#include "support/scenes.h"

namespace throng::testing {
namespace {

constexpr int kReaders = 300;
constexpr int kTicks = 80;
constexpr float kViewRadius = 16;
constexpr double kMostGrowth = 2;
constexpr std::array kNames = {"view", "raycast", "overlap", "nearest"};

double MedianOf(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// The plaza with contact events on, and readers spread over it. Each reads once a tick, so the
// caches are as cold as in a server.
class Readers {
 public:
  explicit Readers(int agents) : simulation_(Build(agents)) {
    Random random(1);
    for (int i = 0; i < kReaders; ++i) {
      const server::ViewSpec spec =
          server::ViewSpec::For(ViewOf(1 + random.Below(agents)), {}).value();
      views_.push_back(table_.Get(feed_, spec));
    }
    cursors_.resize(kReaders);
  }

  void TakeTurn() {
    simulation_.Step(kTimeStep).IgnoreError();
    const State state = simulation_.state();
    feed_->Publish({{state, 0}}, {});
    feed_->WakeListeners();
    std::vector<Vec2> places;
    places.reserve(views_.size());
    for (const auto& view : views_) places.push_back(state.Find(view->spec().follows)->position());

    Random random(state.tick());
    std::array<Hit, 256> hits;
    const std::array<std::function<void(int)>, kNames.size()> reads = {
        [&](int i) { cursors_[i] = views_[i]->FrameAfter(cursors_[i]).value()->reached; },
        [&](int i) {
          state.Raycast({places[i], random.Direction(), 2 * kViewRadius}, hits).value();
        },
        [&](int i) { state.Overlap({Region::Circle(places[i], 5)}, hits).value(); },
        [&](int i) {
          state.Overlap({Region::Circle(places[i], kMaxDistance)}, std::span(hits).first(8))
              .value();
        }};
    // Whichever goes first warms the caches for the rest, so only that one is timed.
    const size_t timed = state.tick() % reads.size();
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < kReaders; ++i) reads[timed](i);
    const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    times_[timed].push_back(time.count() / kReaders);
    for (int i = 0; timed != 0 && i < kReaders; ++i) reads[0](i);
  }

  double Median(size_t read) const { return MedianOf(times_[read]); }

 private:
  static Simulation Build(int agents) {
    Scene scene = Plaza(agents);
    for (Agent& agent : scene.agents) agent.contact_event_mask = 1;
    return scene.Build({});
  }

  static v1::View ViewOf(AgentId agent) {
    v1::View view;
    view.add_columns(v1::COLUMN_POSITION);
    view.mutable_around()->set_agent(agent);
    view.mutable_around()->set_radius(kViewRadius);
    view.mutable_delta()->set_precision(0.01);
    return view;
  }

  Simulation simulation_;
  const std::shared_ptr<server::Feed> feed_ = std::make_shared<server::Feed>(
      1, server::Publication{{simulation_.state(), 0}}, server::ServerLimits{});
  server::ViewTable table_{UINT32_MAX};
  std::vector<std::shared_ptr<server::SharedView>> views_;
  std::vector<server::Cursor> cursors_;
  std::array<std::vector<double>, kNames.size()> times_;
};

// A city of 10,000, where the team is one army in a corner, or a tenth of everyone all over it.
// Each frame works out the team's sight and encodes its agents.
bool TimeTeamView(bool scattered, uint32_t blocked_by) {
  constexpr size_t kLookouts = 1000;
  constexpr float kSight = 8;
  constexpr double kMostMilliseconds = 1;
  Scene scene = City(10 * kLookouts);
  if (!scattered) {
    std::ranges::sort(scene.agents, {},
                      [](const Agent& agent) { return agent.position.x + agent.position.y; });
  }
  for (size_t i = 0; i < scene.agents.size(); ++i) {
    // The army is in the thick of its enemies.
    const bool is_own = scattered ? i < kLookouts : i < 2 * kLookouts && i % 2 == 0;
    scene.agents[i].team = is_own ? 1 : 2;
    scene.agents[i].sight_radius = kSight;
  }
  Simulation simulation = scene.Build({});
  const auto feed = std::make_shared<server::Feed>(1, server::Publication{{simulation.state(), 0}},
                                                   server::ServerLimits{});
  v1::View view;
  view.add_columns(v1::COLUMN_POSITION);
  view.mutable_delta()->set_precision(0.01);
  view.set_seen_by_team(1);
  view.set_sight_blocked_by(blocked_by);
  server::SharedView shared(feed, server::ViewSpec::For(view, {}).value(), UINT32_MAX, 0);
  const auto cpu_milliseconds = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return 1e3 * static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_nsec);
  };
  server::Cursor cursor;
  std::vector<double> wall;
  std::vector<double> cpu;
  for (int tick = 0; tick < kTicks; ++tick) {
    simulation.Step(kTimeStep).IgnoreError();
    feed->Publish({{simulation.state(), 0}}, {});
    const auto start = std::chrono::steady_clock::now();
    const double cpu_start = cpu_milliseconds();
    feed->WakeListeners();
    cursor = shared.FrameAfter(cursor).value()->reached;
    cpu.push_back(cpu_milliseconds() - cpu_start);
    wall.push_back(
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
            .count());
  }
  const bool met = MedianOf(cpu) <= kMostMilliseconds;
  absl::PrintF("%-5s %-10s %-6s %6d %6.2f %6.2f  (at most %g)\n", met ? "ok" : "MISS",
               scattered ? "scattered" : "army", blocked_by != 0 ? "block" : "clear",
               cursor.baseline->ids.size(), MedianOf(wall), MedianOf(cpu), kMostMilliseconds);
  return met;
}

bool TimeTeamViews() {
  absl::PrintF(
      "Median milliseconds for a frame of a team of 1,000.\n\n%-5s %-10s %-6s %6s %6s %6s\n", "",
      "team", "walls", "seen", "clock", "CPU");
  bool all_met = true;
  for (const bool scattered : {false, true}) {
    for (const uint32_t blocked_by : {0U, 1U}) all_met &= TimeTeamView(scattered, blocked_by);
  }
  absl::PrintF("\n");
  return all_met;
}

bool Run() {
  Readers small(100'000);
  Readers large(1'000'000);
  for (int tick = 0; tick < kTicks; ++tick) {
    small.TakeTurn();
    large.TakeTurn();
  }
  absl::PrintF("Median microseconds for one read.\n\n%-5s %-8s %8s %9s %6s\n", "", "read", "100000",
               "1000000", "ratio");
  bool all_met = true;
  for (size_t read = 0; read < kNames.size(); ++read) {
    const double growth = large.Median(read) / small.Median(read);
    absl::PrintF("%-5s %-8s %8.2f %9.2f %6.2f  (at most %g)\n",
                 growth <= kMostGrowth ? "ok" : "MISS", kNames[read], small.Median(read),
                 large.Median(read), growth, kMostGrowth);
    all_met = all_met && growth <= kMostGrowth;
  }
  return all_met;
}

}  // namespace
}  // namespace throng::testing

int main() {
  const bool teams_met = throng::testing::TimeTeamViews();
  return throng::testing::Run() && teams_met ? 0 : 1;
}
