#include "load/event_audit.h"

#include <algorithm>
#include <utility>

namespace throng::ctl {
namespace {

auto KeyOf(const v1::Event& event) {
  return std::tuple<uint64_t, int, uint64_t, uint64_t>(event.tick(), event.kind(), event.agent(),
                                                       event.other());
}

}  // namespace

void EventAudit::AddReference(const v1::Frame& frame) {
  const absl::MutexLock lock(&mutex_);
  // After a crash, what was heard of the lost ticks can no longer be checked.
  if (std::exchange(epoch_, frame.epoch()) != frame.epoch()) {
    reference_.clear();
    std::fill(checked_through_.begin(), checked_through_.end(), 0);
  }
  for (const v1::Event& event : frame.events()) {
    Reference& tick = reference_[event.tick()];
    for (const uint64_t agent : {event.agent(), event.other()}) {
      tick.may_have[agent % tick.may_have.size()] = true;
      tick.by_agent[agent].push_back(KeyOf(event));
    }
  }
  reference_tick_ = frame.tick();
  CheckWhatIsDue();
  uint64_t needless = reference_tick_;
  for (const uint64_t tick : checked_through_) needless = std::min(needless, tick);
  reference_.erase(reference_.begin(), reference_.upper_bound(needless));
}

void EventAudit::AddHeard(size_t client, uint64_t after, const v1::Frame& frame,
                          std::vector<uint64_t> sure) {
  Heard heard{client, frame.epoch(), after, std::move(sure)};
  heard.events.reserve(frame.events_size());
  for (const v1::Event& event : frame.events()) heard.events.push_back(KeyOf(event));
  const absl::MutexLock lock(&mutex_);
  waiting_.emplace(frame.tick(), std::move(heard));
  CheckWhatIsDue();
}

void EventAudit::CheckWhatIsDue() {
  while (!waiting_.empty() && waiting_.begin()->first <= reference_tick_) {
    auto due = waiting_.extract(waiting_.begin());
    if (due.mapped().epoch == epoch_) Check(due.key(), due.mapped());
  }
}

void EventAudit::Check(uint64_t tick, Heard& heard) {
  std::vector<Event> owed;
  owed.reserve(2 * heard.events.size());
  for (auto at = reference_.upper_bound(heard.after); at != reference_.end() && at->first <= tick;
       ++at) {
    const auto& [may_have, by_agent] = at->second;
    for (const uint64_t agent : heard.sure) {
      if (!may_have[agent % may_have.size()]) continue;
      const auto found = by_agent.find(agent);
      if (found != by_agent.end())
        owed.insert(owed.end(), found->second.begin(), found->second.end());
    }
  }
  std::sort(owed.begin(), owed.end());
  owed.erase(std::unique(owed.begin(), owed.end()), owed.end());
  std::sort(heard.events.begin(), heard.events.end());
  for (const Event& event : owed) {
    tally_.lost += !std::binary_search(heard.events.begin(), heard.events.end(), event);
  }
  tally_.checked += owed.size();
  checked_through_[heard.client] = tick;
}

bool EventAudit::AwaitReference(std::chrono::milliseconds timeout) {
  const absl::MutexLock lock(&mutex_);
  return mutex_.AwaitWithTimeout(absl::Condition(this, &EventAudit::IsAllChecked),
                                 absl::FromChrono(timeout));
}

EventAudit::Tally EventAudit::tally() const {
  const absl::MutexLock lock(&mutex_);
  return tally_;
}

}  // namespace throng::ctl
