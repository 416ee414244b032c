#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "commands.h"
#include "throng/proto/flags.h"

namespace throng::ctl {

// The commands clone, travel and departures.
class ZoneCommands {
 public:
  using Action = std::function<absl::Status(const client::Client&)>;
  using Adder = std::function<CLI::App*(const char* name, const char* help, const Action&)>;

  explicit ZoneCommands(const AccessOptions& access) : access_(access) {}

  void AddTo(const Adder& add);

 private:
  absl::Status Clone(const client::Client& client);
  absl::Status Travel(const client::Client& source);
  absl::Status Departures(const client::Client& source) const;
  absl::Status ForceReturn(const client::Client& source) const;
  client::Client Destination(const client::Client& source) const;

  const AccessOptions& access_;
  std::string world_;
  std::string server_;  // The destination's. Empty if it is the source's.
  v1::CloneWorldRequest clone_;
  v1::Depart depart_;
  std::vector<uint64_t> agents_;
  std::optional<std::array<float, 2>> position_;
  bool finish_ = false;
  std::optional<uint64_t> force_return_;
};

}  // namespace throng::ctl
