#pragma once

#include <cstdint>
#include <string_view>

#include "base/column.h"

namespace throng::internal {

// The games' own bytes of all agents, each after its length. Like the IntentPool it is append-only,
// with a copying garbage collector. The entry at 0 is empty.
class DataPool {
 public:
  DataPool() { bytes_.Append(0); }

  uint32_t Add(std::string_view data) {
    if (data.empty()) return 0;
    const auto index = static_cast<uint32_t>(bytes_.size());
    bytes_.Append(static_cast<char>(data.size()));
    for (const char byte : data) bytes_.Append(byte);
    return index;
  }
  std::string_view operator[](uint32_t index) const {
    return {bytes_.data() + index + 1, static_cast<size_t>(bytes_[index])};
  }

  // `agents` is how many the world has, which a compaction must visit.
  bool IsDueForCompaction(size_t agents) const {
    constexpr size_t kLeastGarbage = 1 << 16;
    return bytes_.size() > 2 * compacted_size_ + 4 * agents + kLeastGarbage;
  }
  // `for_each(renumber)` must call `renumber(index)` for every agent.
  void Compact(const auto& for_each) {
    const DataPool old = std::exchange(*this, {});
    for_each([&](uint32_t& index) { index = Add(old[index]); });
    compacted_size_ = bytes_.size();
  }

  size_t bytes() const { return bytes_.size(); }

 private:
  Column<char> bytes_;
  size_t compacted_size_ = 0;
};

}  // namespace throng::internal
