#pragma once

#include <memory>
#include <string>
#include <vector>

#include "storage/journal.h"

namespace throng::server {

// A data directory, with a file for each world. Any thread may call it, but only one at a time
// about any one name. Errors start with the file's path.
class Store {
 public:
  struct Recovered {
    WorldInstance world;
    v1::WorldHead head;
  };

  // Makes the folder if need be, and locks it against other servers.
  static absl::StatusOr<std::unique_ptr<Store>> Open(const std::string& folder,
                                                     const Retention& retention, int threads);
  ~Store();

  absl::StatusOr<std::vector<std::string>> Names() const;

  // Changes nothing. A world of another simulation version that has to be played forward comes back
  // as not closed, since its ticks may then differ from those published.
  absl::StatusOr<Recovered> Recover(const std::string& name, const Environment& environment) const;

  absl::Status Create(const std::string& name, const v1::WorldHead& head,
                      const absl::StatusOr<std::string>& snapshot);

  // Marks the file as running `world` under `head`'s epoch.
  absl::StatusOr<std::shared_ptr<Journal>> Start(const std::string& name, const v1::WorldHead& head,
                                                 const WorldInstance& world);

  // For a world that is not running.
  absl::Status SetTransfer(const std::string& name, const v1::Transfer& transfer);
  absl::Status Remove(const std::string& name);
  // Moves its file to the recordings.
  absl::Status Archive(const v1::World& world);

 private:
  Store(std::string folder, int lock, const Retention& retention, int threads)
      : folder_(std::move(folder)),
        lock_(lock),
        retention_(retention),
        pool_(threads, "checkpoints", Niceness::kPatient) {}

  std::string PathOf(const std::string& name) const;

  const std::string folder_;
  const int lock_;
  const Retention retention_;
  ThreadPool pool_;
};

}  // namespace throng::server
