#pragma once

#include <algorithm>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "throng/proto/errors.h"
#include "world/batch.h"

namespace throng::server {

// How much of a tick each player may take. Work that a batch turns out to cause beyond that is a
// debt, which later ticks pay off.
class PlayerAllowance {
 public:
  PlayerAllowance(const ServerLimits& limits, double tick_rate)
      : limits_(limits),
        work_per_tick_(static_cast<size_t>(limits.max_player_work_per_second / tick_rate)) {}

  // Players together get half the queue, so that they cannot lock the authority out of a paused
  // world.
  absl::Status Admit(const std::string& player, const PackedBatch& batch) {
    constexpr size_t kLeastBytes = 16;
    Account& account = accounts_[player];
    const size_t bytes = account.bytes + std::max(batch.wire->size(), kLeastBytes);
    QueueSize all = all_;
    all += batch.size();
    THRONG_RETURN_IF_ERROR(CheckLimit("the player's bytes in this tick", bytes, "max_guest_bytes",
                                      limits_.max_guest_bytes));
    THRONG_RETURN_IF_ERROR(CheckLimit("the player's work", account.work,
                                      "a tick's share of max_player_work_per_second",
                                      work_per_tick_));
    THRONG_RETURN_IF_ERROR(CheckLimit("the players' commands in this tick", all.commands,
                                      "half of max_queued_commands",
                                      limits_.max_queued_commands / 2));
    THRONG_RETURN_IF_ERROR(CheckLimit("the players' bytes in this tick", all.bytes,
                                      "half of max_queued_bytes", limits_.max_queued_bytes / 2));
    account.bytes = bytes;
    all_ = all;
    return absl::OkStatus();
  }

  void Charge(const std::string& player, size_t work) { accounts_[player].work += work; }

  void Ticked() {
    all_ = {};
    absl::erase_if(accounts_,
                   [&](const auto& entry) { return entry.second.work <= work_per_tick_; });
    for (auto& [player, account] : accounts_) account = {.work = account.work - work_per_tick_};
  }

 private:
  struct Account {
    size_t bytes = 0;  // Since the last tick.
    size_t work = 0;
  };

  const ServerLimits limits_;
  const size_t work_per_tick_;
  absl::flat_hash_map<std::string, Account> accounts_;
  QueueSize all_;  // Since the last tick.
};

}  // namespace throng::server
