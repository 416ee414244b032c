#pragma once

#include <deque>
#include <map>
#include <string>

#include "absl/status/status.h"
#include "system/mutex.h"
#include "system/thread_pool.h"

namespace throng::server {

// Whom a job is for.
struct Tenant {
  std::string world;
  std::string caller;
};

// Runs jobs that can take long. Worlds take turns, and so do the callers of each world. There are
// more threads than any one of them may hold, so a short job starts at once beside the long ones of
// others, and the kernel shares out the cores.
class FairPool {
 public:
  using Job = std::function<void()>;

  FairPool(int cores, const char* name, Niceness niceness = Niceness::kPrompt);
  ~FairPool() { Stop(); }

  void Post(const Tenant& tenant, Job job) { TryPost(tenant, 0, 0, std::move(job)).IgnoreError(); }

  // Refuses a job of `bytes` if the tenant's waiting jobs hold `max_bytes` already.
  absl::Status TryPost(const Tenant& tenant, size_t bytes, size_t max_bytes, Job job);

  // Finishes the jobs that are queued. Later ones never run.
  void Stop();

 private:
  struct CallerQueue {
    std::deque<std::pair<Job, size_t>> jobs;
    size_t bytes = 0;
    int running = 0;
  };
  using Callers = std::map<std::string, CallerQueue>;

  struct WorldQueue {
    Callers callers;
    std::deque<Callers::iterator> line;  // Those with jobs.
    int running = 0;
  };
  using Worlds = std::map<std::string, WorldQueue>;

  // Brings a world and a caller that may have a thread to the front of their lines.
  bool FindTurn() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void RunTurn() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Work(const char* name, Niceness niceness);

  const int most_for_caller_;
  const int most_for_world_;

  Mutex mutex_;
  std::condition_variable posted_;
  Worlds worlds_ ABSL_GUARDED_BY(mutex_);
  std::deque<Worlds::iterator> line_ ABSL_GUARDED_BY(mutex_);  // Those with jobs.
  bool closing_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<std::thread> threads_;
};

}  // namespace throng::server
