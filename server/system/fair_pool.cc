#include "system/fair_pool.h"

#include <utility>

#include "absl/strings/str_format.h"

namespace throng::server {
namespace {

// Besides those that two worlds can hold.
constexpr int kSpareThreads = 6;

template <typename Line, typename Test>
bool BringToFront(Line& line, const Test& wanted) {
  for (size_t tried = 0; tried < line.size(); ++tried) {
    if (wanted(line.front()->second)) return true;
    line.push_back(line.front());
    line.pop_front();
  }
  return false;
}

}  // namespace

FairPool::FairPool(int cores, const char* name, Niceness niceness)
    : most_for_caller_(cores), most_for_world_(cores + 1) {
  for (int i = 0; i < 2 * most_for_world_ + kSpareThreads; ++i)
    threads_.emplace_back(&FairPool::Work, this, name, niceness);
}

void FairPool::Stop() {
  {
    const MutexLock lock(mutex_);
    closing_ = true;
  }
  posted_.notify_all();
  for (std::thread& thread : std::exchange(threads_, {})) thread.join();
}

absl::Status FairPool::TryPost(const Tenant& tenant, size_t bytes, size_t max_bytes, Job job) {
  {
    const MutexLock lock(mutex_);
    const auto world = worlds_.try_emplace(tenant.world).first;
    const auto caller = world->second.callers.try_emplace(tenant.caller).first;
    CallerQueue& queue = caller->second;
    if (bytes > 0 && queue.bytes >= max_bytes) {
      return absl::ResourceExhaustedError(absl::StrFormat(
          "this caller has %d requests waiting, which is all that the server holds for one",
          queue.jobs.size()));
    }
    if (world->second.line.empty()) line_.push_back(world);
    if (queue.jobs.empty()) world->second.line.push_back(caller);
    queue.jobs.emplace_back(std::move(job), bytes);
    queue.bytes += bytes;
  }
  posted_.notify_one();
  return absl::OkStatus();
}

bool FairPool::FindTurn() {
  return BringToFront(line_, [&](WorldQueue& world) {
    return world.running < most_for_world_ &&
           BringToFront(world.line, [&](const CallerQueue& caller) {
             return caller.running < most_for_caller_;
           });
  });
}

void FairPool::RunTurn() {
  const Worlds::iterator world_entry = line_.front();
  WorldQueue& world = world_entry->second;
  const Callers::iterator caller_entry = world.line.front();
  CallerQueue& caller = caller_entry->second;
  Job job = std::move(caller.jobs.front().first);
  caller.bytes -= caller.jobs.front().second;
  caller.jobs.pop_front();
  world.line.pop_front();
  line_.pop_front();
  if (!caller.jobs.empty()) world.line.push_back(caller_entry);
  if (!world.line.empty()) line_.push_back(world_entry);
  ++world.running;
  ++caller.running;
  if (FindTurn()) posted_.notify_one();

  {
    const MutexUnlock unlocked(mutex_);
    std::exchange(job, nullptr)();
  }

  --world.running;
  --caller.running;
  if (caller.running == 0 && caller.jobs.empty()) world.callers.erase(caller_entry);
  if (world.callers.empty()) worlds_.erase(world_entry);
}

void FairPool::Work(const char* name, Niceness niceness) {
  BecomeBackgroundThread(name, niceness);
  MutexLock lock(mutex_);
  for (;;) {
    while (!closing_ && !FindTurn()) posted_.wait(lock);
    if (!FindTurn()) return;
    RunTurn();
  }
}

}  // namespace throng::server
