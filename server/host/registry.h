#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "host/runner.h"

namespace throng::server {

// The worlds of a server, by name. Any thread may call it.
class Registry {
 public:
  Registry(Environment environment, Clock& clock, ThreadPool& pool)
      : environment_(std::move(environment)), clock_(clock), pool_(pool) {}

  // Whether Add would succeed now, so that a large upload can be refused before it is read.
  absl::Status CanAdd(const std::string& name) const;

  // Starts the world, and describes it as it was before its first tick.
  absl::StatusOr<v1::World> Add(const std::string& name, World world, bool paused);

  absl::StatusOr<std::shared_ptr<Runner>> Find(const std::string& name) const;

  // Up to `count` worlds, from the name `first` on.
  std::vector<std::shared_ptr<Runner>> List(const std::string& first, size_t count) const;

  // Returns it stopped.
  absl::StatusOr<std::shared_ptr<Runner>> Remove(const std::string& name);

  // Stops every world, and refuses all further calls.
  void Close();

  const Environment& environment() const { return environment_; }

 private:
  absl::Status CanAddLocked(const std::string& name) const;
  absl::StatusOr<std::shared_ptr<Runner>> FindLocked(const std::string& name) const;

  const Environment environment_;
  Clock& clock_;
  ThreadPool& pool_;

  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Runner>> worlds_;
  absl::Status closed_;
};

}  // namespace throng::server
