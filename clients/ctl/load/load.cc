#include "load/load.h"

#include <sched.h>

#include <algorithm>
#include <deque>
#include <future>
#include <thread>

#include "absl/random/random.h"
#include "live.h"
#include "load/player.h"
#include "throng/proto/errors.h"

namespace throng::ctl {
namespace {

using Clock = std::chrono::steady_clock;

// Clients play this long before anything counts, since joining is not what is measured.
constexpr std::chrono::seconds kWarmUp{1};

// How long the last inputs and events may take to come in.
constexpr std::chrono::seconds kGrace{10};

// Events do not depend on the frame rate, and a low one keeps the reference from adding load.
constexpr double kReferenceFrameRate = 2;

constexpr uint32_t kDefaultClients = 30;

Clock::duration Seconds(double seconds) {
  return std::chrono::round<Clock::duration>(std::chrono::duration<double>(seconds));
}

// While one lasts, the threads that this thread starts wait their turn for a core when they wake.
// A server on the same machine is then not interrupted by each frame that it sends.
class BatchScheduling {
 public:
  BatchScheduling() { Switch(SCHED_OTHER, SCHED_BATCH); }
  BatchScheduling(const BatchScheduling&) = delete;
  BatchScheduling& operator=(const BatchScheduling&) = delete;
  ~BatchScheduling() { Switch(SCHED_BATCH, SCHED_OTHER); }

 private:
  static void Switch(int from, int to) {
    const sched_param none{};
    if (sched_getscheduler(0) == from) sched_setscheduler(0, to, &none);
  }
};

class LoadTest {
 public:
  LoadTest(const client::Client& client, const LoadOptions& options)
      : client_(client), options_(options) {
    counts_.clients = options.clients.value_or(
        options.worlds > 1 ? options.worlds : std::min(kDefaultClients, options.agents));
  }

  absl::StatusOr<Counts> Run() {
    absl::Status status = SetUp();
    if (status.ok()) status = Play();
    if (status.ok()) status = Collect();
    players_.clear();
    for (World& world : worlds_) {
      world.reference.reset();
      status.Update(client_.DeleteWorld(world.name));
    }
    if (!status.ok()) return status;
    return counts_;
  }

 private:
  struct World {
    World(std::string given_name, uint32_t players, const LoadOptions& options)
        : name(std::move(given_name)),
          arena(options.agents, players, options.view_agents),
          audit(players) {}

    const std::string name;
    const Arena arena;
    EventAudit audit;
    std::promise<absl::Status> ended;  // The reference.
    std::unique_ptr<client::Session> reference;
  };

  absl::Status SetUp() {
    if (counts_.clients > uint64_t{options_.worlds} * options_.agents) {
      return absl::InvalidArgumentError(
          absl::StrFormat("--clients is %d, but each needs an agent, and there are %d",
                          counts_.clients, uint64_t{options_.worlds} * options_.agents));
    }
    const BatchScheduling for_the_sessions_threads;
    const std::string prefix =
        options_.prefix.empty()
            ? absl::StrFormat("load-%08x", absl::Uniform<uint32_t>(absl::BitGen()))
            : options_.prefix;
    for (uint32_t i = 0; i < options_.worlds; ++i) {
      const uint32_t players =
          counts_.clients / options_.worlds + (i < counts_.clients % options_.worlds);
      THRONG_RETURN_IF_ERROR(AddWorld(absl::StrCat(prefix, "-", i + 1), players));
      for (uint32_t agent = 1; agent <= players && !LiveView::interrupted(); ++agent) {
        World& world = worlds_.back();
        Player& player = players_.emplace_back(agent, world.arena, options_, world.audit);
        THRONG_RETURN_IF_ERROR(player.Join(client_.WithOwnConnection(), world.name));
        live_.Show(
            absl::StrFormat("%d of %d clients have joined", players_.size(), counts_.clients));
      }
      if (LiveView::interrupted()) return absl::CancelledError("interrupted");
    }
    return absl::OkStatus();
  }

  absl::Status AddWorld(const std::string& name, uint32_t players) {
    const Arena arena(options_.agents, players, options_.view_agents);
    THRONG_RETURN_IF_ERROR(client_.LoadScenario(name, arena.Scenario(options_.tick_rate)).status());
    World& world = worlds_.emplace_back(name, players, options_);
    v1::Open open;
    open.set_world(name);
    open.mutable_view()->set_omit_agents(true);
    open.mutable_view()->set_frame_rate(kReferenceFrameRate);
    auto session = client_.Join(
        open, {.start_afresh = options_.survive_crashes, .on_frame = [&world](const auto& frame) {
                 frame.ok() ? world.audit.AddReference(*frame)
                            : world.ended.set_value(frame.status());
               }});
    THRONG_RETURN_IF_ERROR(session.status());
    world.reference = *std::move(session);
    return absl::OkStatus();
  }

  absl::Status Play() {
    const Time from = Clock::now() + kWarmUp;
    const Time to = from + Seconds(options_.seconds);
    for (Player& player : players_) player.Measure(from, to);
    const std::jthread sender([&](const std::stop_token& stop) { Send(stop); });

    std::this_thread::sleep_until(from);
    const auto before = Survey();
    THRONG_RETURN_IF_ERROR(before.status());
    for (Time now = Clock::now(); now < to && !LiveView::interrupted(); now = Clock::now()) {
      live_.Show(absl::StrFormat("%d clients have played for %.0f of %g s", players_.size(),
                                 std::chrono::duration<double>(now - from).count(),
                                 options_.seconds));
      std::this_thread::sleep_until(std::min(to, now + std::chrono::milliseconds(100)));
    }
    const Time end = std::min(to, Clock::now());
    for (Player& player : players_) player.Measure(from, end);
    const auto after = Survey();
    THRONG_RETURN_IF_ERROR(after.status());
    counts_.seconds = std::chrono::duration<double>(end - from).count();
    for (size_t i = 0; i < worlds_.size(); ++i) {
      const v1::World& first = (*before)[i];
      const v1::World& last = (*after)[i];
      counts_.ticks += last.tick() - std::min(first.tick(), last.tick());
      // A world that has been restarted or moved counts from 0 again.
      const uint64_t late = last.stats().late_ticks();
      counts_.late_ticks +=
          late >= first.stats().late_ticks() ? late - first.stats().late_ticks() : late;
    }
    return absl::OkStatus();
  }

  // Open loop: each request goes at its time, whatever has become of those before.
  void Send(const std::stop_token& stop) {
    struct Schedule {
      void (Player::*act)(Time);
      double per_second;
      uint64_t sent = 0;
    };
    const Time start = Clock::now();
    const auto due = [&](const Schedule& schedule) {
      if (schedule.per_second == 0 || players_.empty()) return Time::max();
      return start + Seconds(schedule.sent / (schedule.per_second * players_.size()));
    };
    Schedule inputs{&Player::Steer, options_.input_rate};
    Schedule shots{&Player::Shoot, options_.raycast_rate};
    while (!stop.stop_requested()) {
      Schedule& next = due(inputs) <= due(shots) ? inputs : shots;
      const Time time = due(next);
      std::this_thread::sleep_until(std::min(time, Clock::now() + std::chrono::milliseconds(100)));
      if (Clock::now() >= time) (players_[next.sent++ % players_.size()].*next.act)(time);
    }
  }

  absl::StatusOr<std::vector<v1::World>> Survey() const {
    std::vector<v1::World> all;
    for (const World& world : worlds_) {
      const absl::StatusOr<v1::World> now = client_.GetWorld(world.name);
      THRONG_RETURN_IF_ERROR(now.status());
      all.push_back(*now);
    }
    return all;
  }

  absl::Status Collect() {
    live_.Show("waiting for the last answers");
    const Time deadline = Clock::now() + kGrace + Seconds(2 / options_.frame_rate);
    for (Player& player : players_) player.Finish(deadline, counts_);
    for (World& world : worlds_) {
      if (!world.audit.AwaitReference(kGrace)) {
        std::future<absl::Status> why = world.ended.get_future();
        return proto::At(absl::StrCat("the stream of all events of ", world.name,
                                      " stopped, so losses cannot be counted"),
                         why.wait_for(Seconds(0)) == std::future_status::ready
                             ? why.get()
                             : absl::DeadlineExceededError("it fell silent"));
      }
      counts_.events.checked += world.audit.tally().checked;
      counts_.events.lost += world.audit.tally().lost;
    }
    return absl::OkStatus();
  }

  const client::Client& client_;
  const LoadOptions& options_;
  LiveView live_{0, stderr};
  Counts counts_;
  std::deque<World> worlds_;
  std::deque<Player> players_;
};

}  // namespace

absl::Status Load(const client::Client& client, const LoadOptions& options) {
  const absl::StatusOr<Counts> counts = LoadTest(client, options).Run();
  THRONG_RETURN_IF_ERROR(counts.status());
  absl::PrintF("%s", Report(*counts, options));
  return Judge(*counts, options.thresholds);
}

}  // namespace throng::ctl
