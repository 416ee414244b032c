#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <string>

#include "absl/random/random.h"
#include "absl/synchronization/mutex.h"
#include "throng/client/session.h"
#include "throng/proto/errors.h"

namespace throng::viewer {

// The sessions that pages have open, by id. Any thread may call it.
class StreamTable {
 public:
  // A visible page holds one, and another while it inspects an agent.
  static constexpr size_t kMostStreams = 16;

  absl::StatusOr<std::string> Add(std::shared_ptr<client::Session> session) {
    const absl::MutexLock lock(&mutex_);
    if (streams_.size() >= kMostStreams) {
      return absl::ResourceExhaustedError(absl::StrCat(
          "the viewer has ", kMostStreams, " streams open, which is its limit; close a page"));
    }
    // Random, so that a page left over from an earlier viewer cannot take another page's frames.
    std::string id = absl::StrCat(absl::Hex(absl::Uniform<uint64_t>(random_)));
    streams_[id] = {std::move(session), Clock::now()};
    return id;
  }

  absl::StatusOr<std::shared_ptr<client::Session>> Use(const std::string& id) {
    const absl::MutexLock lock(&mutex_);
    const auto found = streams_.find(id);
    if (found == streams_.end()) {
      return absl::AbortedError(absl::StrCat("stream ", proto::Quoted(id), " is not open"));
    }
    found->second.last_used = Clock::now();
    return found->second.session;
  }

  void Close(const std::string& id) {
    const absl::MutexLock lock(&mutex_);
    streams_.erase(id);
  }

  // A page that is hidden or has crashed says nothing, and only stops asking for frames.
  void CloseAbandoned() {
    const auto cutoff = Clock::now() - kLongestSilence;
    const absl::MutexLock lock(&mutex_);
    std::erase_if(streams_, [&](const auto& entry) { return entry.second.last_used < cutoff; });
  }

 private:
  using Clock = std::chrono::steady_clock;

  static constexpr std::chrono::seconds kLongestSilence{10};

  struct Stream {
    std::shared_ptr<client::Session> session;
    Clock::time_point last_used;
  };

  absl::Mutex mutex_;
  absl::BitGen random_ ABSL_GUARDED_BY(mutex_);
  std::map<std::string, Stream> streams_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace throng::viewer
