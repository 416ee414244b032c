#include "load/player.h"

#include <cmath>

#include "throng/proto/errors.h"

namespace throng::ctl {
namespace {

// Acknowledgements then ride on the inputs.
constexpr uint32_t kFrameWindow = 8;

// A player chases a point that goes round its home.
constexpr float kRoamRadius = 5;

// Two agents that walk apart, and as much again for being pushed.
constexpr float kFastestParting = 4 * Arena::kSpeed;

double Milliseconds(Time::duration time) {
  return std::chrono::duration<double, std::milli>(time).count();
}

bool IsReady(const auto& answer) {
  return answer.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

float Bearing(Time time, uint64_t agent) {
  const double turned = Milliseconds(time.time_since_epoch()) / 1000 * Arena::kSpeed / kRoamRadius;
  return static_cast<float>(std::fmod(turned + static_cast<double>(agent), 2 * M_PI));
}

}  // namespace

Player::Player(uint64_t agent, const Arena& arena, const LoadOptions& options, EventAudit& audit)
    : agent_(agent), arena_(arena), options_(options), audit_(audit) {}

absl::Status Player::Join(const client::Client& client, const std::string& world) {
  v1::Open open;
  open.set_world(world);
  open.set_frame_window(kFrameWindow);
  v1::View& view = *open.mutable_view();
  view.add_columns(v1::COLUMN_POSITION);
  view.mutable_around()->set_agent(agent_);
  view.mutable_around()->set_radius(arena_.view_radius());
  view.set_frame_rate(options_.frame_rate);
  view.mutable_delta()->set_precision(options_.precision);
  view.mutable_delta()->set_packed(!options_.unpacked);
  view.mutable_delta()->set_frame_bytes(options_.frame_bytes);
  auto session = client.Join(open, {.start_afresh = options_.survive_crashes,
                                    .on_frame = [this](const auto& frame) { OnFrame(frame); }});
  if (!session.ok()) return session.status();
  session_ = *std::move(session);
  return absl::OkStatus();
}

void Player::Measure(Time from, Time to) {
  const absl::MutexLock lock(&mutex_);
  from_ = from;
  to_ = to;
}

void Player::Steer(Time due) {
  const absl::MutexLock lock(&mutex_);
  const v1::Vec2 home = arena_.Home(agent_);
  const float bearing = Bearing(due, agent_);
  const float heading = std::atan2(home.y() + kRoamRadius * std::sin(bearing) - position_.y(),
                                   home.x() + kRoamRadius * std::cos(bearing) - position_.x());
  v1::CommandBatch batch;
  v1::Steer& steer = *batch.add_commands()->mutable_steer();
  steer.add_ids(agent_);
  steer.add_velocities(Arena::kSpeed * std::cos(heading));
  steer.add_velocities(Arena::kSpeed * std::sin(heading));
  auto answer = session_->Submit(std::move(batch));
  if (measuring(due)) inputs_.push_back({due, std::move(answer)});
}

void Player::Shoot(Time due) {
  const absl::MutexLock lock(&mutex_);
  v1::QueryBatch batch;
  v1::Raycast& ray = *batch.add_queries()->mutable_raycast();
  *ray.mutable_origin() = position_;
  ray.mutable_direction()->set_x(std::cos(Bearing(due, agent_)));
  ray.mutable_direction()->set_y(std::sin(Bearing(due, agent_)));
  ray.set_distance(arena_.view_radius());
  ray.add_ignore(agent_);
  auto answer = session_->Query(std::move(batch));
  if (measuring(due)) shots_.push_back(std::move(answer));
}

void Player::OnFrame(const absl::StatusOr<v1::Frame>& frame) {
  const absl::MutexLock lock(&mutex_);
  const uint64_t epoch = mirror_.epoch();
  const uint64_t before = mirror_.tick();
  counts_.first_failure.Update(frame.ok() ? mirror_.Apply(*frame) : frame.status());
  if (!counts_.first_failure.ok()) return;

  const Time now = std::chrono::steady_clock::now();
  if (const std::optional<int> own = mirror_.Find(agent_)) {
    position_.set_x(mirror_.agents().x(*own));
    position_.set_y(mirror_.agents().y(*own));
  }
  if (epoch != 0 && epoch != frame->epoch()) {
    lost_epochs_.insert(epoch);
    sightings_.clear();
  }
  sightings_.push_back({frame->tick(), now});
  CollectAnswers();
  if (epoch == frame->epoch())
    audit_.AddHeard(agent_ - 1, before, *frame, SurelyInView(frame->tick() - before));
  if (!measuring(now)) return;
  ++counts_.frames;
  counts_.frame_bytes += frame->ByteSizeLong();
  counts_.agent_updates += frame->agent_count();
  counts_.steps_ms.push_back(frame->stats().step_ms());
}

// Those too near the player to have been outside its view in the last `ticks`.
std::vector<uint64_t> Player::SurelyInView(uint64_t ticks) const {
  const double reach = arena_.view_radius() - 2 * options_.precision -
                       kFastestParting * static_cast<double>(ticks) / options_.tick_rate;
  if (reach <= 0) return {agent_};
  const v1::AgentColumns& agents = mirror_.agents();
  std::vector<uint64_t> sure(agents.ids_size());
  size_t count = 0;
  for (int i = 0; i < agents.ids_size(); ++i) {
    const float x = agents.x(i) - position_.x();
    const float y = agents.y(i) - position_.y();
    sure[count] = agents.ids(i);
    count += x * x + y * y <= reach * reach;
  }
  sure.resize(count);
  return sure;
}

// An answer may come after the frame that shows its input, so frames are remembered until then.
void Player::CollectAnswers() {
  for (; !inputs_.empty(); inputs_.pop_front()) {
    Input& input = inputs_.front();
    if (!input.result) {
      if (!IsReady(input.answer)) break;
      const absl::StatusOr<v1::CommandResult> result = input.answer.get();
      counts_.first_failure.Update(result.status());
      if (!result.ok()) continue;
      input.result = *result;
    }
    // One that a crash may have lost counts until the world is back.
    const bool lost = lost_epochs_.contains(input.result->epoch());
    const auto shown = std::find_if(sightings_.begin(), sightings_.end(), [&](Sighting seen) {
      return lost || seen.tick > input.result->applied_tick();
    });
    if (shown == sightings_.end()) break;
    counts_.latencies_ms.push_back(Milliseconds(shown->decoded - input.sent));
  }
  while (!sightings_.empty() &&
         (inputs_.empty() || sightings_.front().decoded < inputs_.front().sent)) {
    sightings_.pop_front();
  }
  for (; !shots_.empty() && IsReady(shots_.front()); shots_.pop_front()) {
    const absl::StatusOr<v1::QueryBatchResult> result = shots_.front().get();
    counts_.first_failure.Update(result.status());
    ++counts_.raycasts;
    if (result.ok()) counts_.raycast_hits += result->results(0).hits_size();
  }
}

void Player::Finish(Time deadline, Counts& counts) {
  mutex_.LockWhenWithTimeout(absl::Condition(this, &Player::IsDone),
                             absl::FromChrono(deadline - std::chrono::steady_clock::now()));
  if (!IsDone()) {
    counts_.first_failure = absl::DeadlineExceededError("an input never showed in a frame");
  }
  for (const Input& input : inputs_) {
    counts_.latencies_ms.push_back(Milliseconds(std::chrono::steady_clock::now() - input.sent));
  }
  mutex_.Unlock();
  counts.reconnects += session_->reconnects();
  // It waits for OnFrame, which takes the lock.
  session_.reset();

  const absl::MutexLock lock(&mutex_);
  counts.new_epochs += lost_epochs_.size();
  counts.frames += counts_.frames;
  counts.frame_bytes += counts_.frame_bytes;
  counts.agent_updates += counts_.agent_updates;
  counts.raycasts += counts_.raycasts;
  counts.raycast_hits += counts_.raycast_hits;
  counts.latencies_ms.insert(counts.latencies_ms.end(), counts_.latencies_ms.begin(),
                             counts_.latencies_ms.end());
  counts.steps_ms.insert(counts.steps_ms.end(), counts_.steps_ms.begin(), counts_.steps_ms.end());
  counts.failed_clients += !counts_.first_failure.ok();
  counts.first_failure.Update(counts_.first_failure);
}

}  // namespace throng::ctl
