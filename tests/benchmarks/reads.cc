// Times a view and each kind of query in two worlds of equal density, one ten times the other.

#include <algorithm>
#include <chrono>
#include <cmath>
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

  double Median(size_t read) {
    std::sort(times_[read].begin(), times_[read].end());
    return times_[read][times_[read].size() / 2];
  }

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

int main() { return throng::testing::Run() ? 0 : 1; }
