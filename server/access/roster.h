#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "access/principal.h"
#include "system/clock.h"
#include "system/mutex.h"
#include "throng/v1/presence.pb.h"

namespace throng::server {

// Which players have streams of which worlds, and which have been banned. It is kept by the
// world's name, and is no part of a world's state. Any thread may call it, and it calls a stream
// only while it holds no lock.
class Roster {
 public:
  class Stream {
   public:
    virtual ~Stream() = default;
    virtual void Expel(const absl::Status& reason) = 0;
    // For one that reads the changes: there are more.
    virtual void OnPresence() = 0;
  };

  // For each world, and for the bans of all worlds together.
  static constexpr size_t kMostChanges = 65'536;
  static constexpr size_t kMostBans = 1'000'000;

  explicit Roster(Clock& clock) : clock_(clock) {}

  absl::Status CheckNotBanned(const std::string& world, const Principal& principal) const;

  // Each Enter that succeeds needs a Leave.
  absl::Status Enter(const std::string& world, const Principal& player,
                     const std::shared_ptr<Stream>& stream);
  void Leave(const std::string& world, const Principal& player, const Stream& stream,
             const absl::Status& reason);

  absl::StatusOr<v1::KickResult> Kick(const std::string& world, const v1::Kick& kick);

  // Each Listen needs a StopListening.
  void Listen(const std::string& world, const std::shared_ptr<Stream>& reader);
  void StopListening(const std::string& world, const Stream& reader);
  // As much of what the reader has not had as fits beside a chunk. Empty if it has had all.
  std::optional<v1::Presence> Take(const std::string& world, const Stream& reader);

 private:
  using Change = std::shared_ptr<const v1::PresenceChange>;
  using Streams = std::map<const Stream*, std::weak_ptr<Stream>>;

  struct Player {
    Change arrival;
    Streams streams;
  };

  struct Reader {
    std::weak_ptr<Stream> stream;
    bool reset = true;
    std::deque<Change> unread;
  };

  struct World {
    // Returns the readers to wake.
    std::vector<std::weak_ptr<Stream>> Tell(const Change& change);
    void StartOver(Reader& reader) const;

    std::map<std::string, Player> players;  // By Principal::identity.
    std::map<const Stream*, Reader> readers;
  };

  struct Ban {
    Time until;
    absl::Status refusal;
  };

  absl::Status BanLocked(const std::string& world, const std::string& player) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void ForgetIfEmpty(const std::string& world) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Clock& clock_;

  mutable Mutex mutex_;
  absl::flat_hash_map<std::string, World> worlds_ ABSL_GUARDED_BY(mutex_);
  // By world and player.
  absl::flat_hash_map<std::pair<std::string, std::string>, Ban> bans_ ABSL_GUARDED_BY(mutex_);
  size_t next_sweep_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace throng::server
