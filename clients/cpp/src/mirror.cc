#include "throng/client/mirror.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "rice.h"
#include "throng/client/cells.h"
#include "throng/proto/errors.h"
#include "turnover.h"

namespace throng::client {
namespace {

using Columns = v1::AgentColumns;
using Floats = google::protobuf::RepeatedField<float>;

struct Vector {
  bool (v1::AgentDeltas::*present)() const;
  const v1::Steps& (v1::AgentDeltas::*changes)() const;
  double (v1::Delta::*precision)() const;
  size_t axes;
  std::array<Floats* (Columns::*)(), 2> columns;
};

constexpr std::array<Vector, 5> kVectors = {{
    {&v1::AgentDeltas::has_position,
     &v1::AgentDeltas::position,
     &v1::Delta::precision,
     2,
     {&Columns::mutable_x, &Columns::mutable_y}},
    {&v1::AgentDeltas::has_velocity,
     &v1::AgentDeltas::velocity,
     &v1::Delta::velocity_precision,
     2,
     {&Columns::mutable_vx, &Columns::mutable_vy}},
    {&v1::AgentDeltas::has_moved_position,
     &v1::AgentDeltas::moved_position,
     &v1::Delta::precision,
     2,
     {&Columns::mutable_moved_x, &Columns::mutable_moved_y}},
    {&v1::AgentDeltas::has_z, &v1::AgentDeltas::z, &v1::Delta::precision, 1, {&Columns::mutable_z}},
    {&v1::AgentDeltas::has_heading,
     &v1::AgentDeltas::heading,
     &v1::Delta::heading_precision,
     1,
     {&Columns::mutable_heading}},
}};

bool Has(const auto& sorted, uint64_t id) {
  return std::binary_search(sorted.begin(), sorted.end(), id);
}

// The agents that the frame does not defer.
std::vector<uint32_t> SentAgents(const v1::Frame& frame) {
  std::vector<uint32_t> sent(frame.agent_count());
  std::iota(sent.begin(), sent.end(), 0);
  if (frame.deltas().deferred().empty()) return sent;
  const std::string mask = absl::StrJoin(frame.deltas().deferred(), "");
  std::erase_if(sent,
                [&](uint32_t i) { return i / 8 < mask.size() && (mask[i / 8] >> i % 8 & 1) != 0; });
  return sent;
}

int64_t Predicted(int64_t last, uint64_t elapsed, uint64_t span) {
  constexpr uint64_t kLongestReach = 16;
  if (elapsed == 0 || elapsed > kLongestReach * span) return 0;
  if (elapsed == span) return last;
  const double stretched = static_cast<double>(last) * static_cast<double>(elapsed);
  return static_cast<int64_t>(std::floor(stretched / static_cast<double>(span) + 0.5));
}

// For a patch of a frame, which starts on a byte. False if it does not fit.
bool CopyCells(const v1::SetCells& patch, v1::TileGrid& grid) {
  const size_t bytes = PackedRowBytes(patch.columns());
  if (uint64_t{patch.column()} + patch.columns() > grid.columns() ||
      uint64_t{patch.row()} + patch.rows() > grid.rows() ||
      patch.cells().size() != bytes * patch.rows()) {
    return false;
  }
  for (size_t row = 0; row < patch.rows(); ++row) {
    const size_t at = (patch.row() + row) * PackedRowBytes(grid.columns()) + patch.column() / 8;
    grid.mutable_cells()->replace(at, bytes, patch.cells(), row * bytes, bytes);
  }
  return true;
}

}  // namespace

absl::Status Mirror::Apply(const v1::Frame& frame) {
  if (!frame.first() && !(started_ && frame.epoch() == epoch_ && frame.events_after() == tick_)) {
    started_ = false;
    return absl::FailedPreconditionError(absl::StrFormat(
        "the frame follows one of tick %d, which the mirror has not had", frame.events_after()));
  }
  std::vector<uint64_t> before;
  if (frame.first()) {
    before.assign(agents_.ids().begin(), agents_.ids().end());
    obstacles_.clear();
  }
  started_ = false;
  if (frame.has_deltas()) {
    THRONG_RETURN_IF_ERROR(ApplyDeltas(frame));
  } else {
    agents_ = frame.agents();
  }
  for (const uint64_t id : frame.removed_obstacles()) obstacles_.erase(id);
  for (const v1::Obstacle& obstacle : frame.obstacles()) {
    obstacles_[obstacle.id()] = obstacle;
    if (obstacle.has_grid()) OpenAllCells(*obstacles_[obstacle.id()].mutable_grid());
  }
  for (const v1::SetCells& patch : frame.cells()) {
    const auto known = obstacles_.find(patch.id());
    if (known == obstacles_.end() || !known->second.has_grid() ||
        !CopyCells(patch, *known->second.mutable_grid()))
      return absl::DataLossError(
          absl::StrFormat("the frame's cells do not fit obstacle %d", patch.id()));
  }
  if (frame.first()) {
    CompareWith(before, frame);
  } else {
    entered_.assign(frame.entered().begin(), frame.entered().end());
    left_.assign(frame.left().begin(), frame.left().end());
    despawned_.assign(frame.despawned().begin(), frame.despawned().end());
  }
  started_ = true;
  epoch_ = frame.epoch();
  tick_ = frame.tick();
  return absl::OkStatus();
}

absl::Status Mirror::ApplyDeltas(const v1::Frame& frame) {
  const v1::AgentDeltas& deltas = frame.deltas();
  if (deltas.has_precision()) {
    precision_ = deltas.precision();
    agents_.Clear();
    steps_ = {};
    timings_.clear();
  }
  for (const Vector& vector : kVectors) {
    for (size_t axis = 0; axis < vector.axes; ++axis) (agents_.*vector.columns[axis])()->Clear();
  }
  if (frame.agents().ids_size() + frame.left_size() + frame.despawned_size() > 0)
    ApplyTurnover(frame);

  bool fits = static_cast<uint32_t>(agents_.ids_size()) == frame.agent_count();
  const std::vector<uint32_t> sent = fits ? SentAgents(frame) : std::vector<uint32_t>();
  for (size_t v = 0; v < kVectors.size() && fits; ++v) {
    const Vector& vector = kVectors[v];
    if (!(deltas.*vector.present)()) continue;
    fits = AddSteps(frame, v, sent);
    const double precision = (precision_.*vector.precision)();
    for (size_t axis = 0; axis < vector.axes; ++axis) {
      Floats& column = *(agents_.*vector.columns[axis])();
      column.Reserve(steps_[v].size());
      float* value = column.AddNAlreadyReserved(steps_[v].size());
      for (const auto& numbers : steps_[v])
        *value++ = static_cast<float>(static_cast<double>(numbers[axis].steps) * precision);
    }
  }
  const uint64_t tick = frame.tick();
  for (const uint32_t agent : sent) timings_[agent] = {tick, tick - timings_[agent].updated};
  if (fits) return absl::OkStatus();
  return absl::DataLossError(
      absl::StrFormat("the frame of tick %d does not fit the mirror's agents", frame.tick()));
}

// False if the runs do not fit the agents.
bool Mirror::AddSteps(const v1::Frame& frame, size_t column, const std::vector<uint32_t>& sent) {
  const v1::Steps& message = (frame.deltas().*kVectors[column].changes)();
  const size_t axes = kVectors[column].axes;
  const std::optional<std::vector<int64_t>> residuals =
      precision_.packed()
          ? UnpackResiduals(message)
          : std::vector<int64_t>(message.changes().begin(), message.changes().end());
  if (!residuals || steps_[column].size() != timings_.size()) return false;
  const bool packed = precision_.packed();
  const uint64_t tick = frame.tick();
  auto residual = residuals->begin();
  size_t at = 0;
  // The agents after the last run are unchanged too.
  for (int run = 0; run <= message.runs_size(); ++run) {
    const bool changed = run % 2 == 1 && run < message.runs_size();
    const size_t end = run < message.runs_size() ? at + message.runs(run) : sent.size();
    if (end > sent.size() ||
        (changed && axes * (end - at) > static_cast<size_t>(residuals->end() - residual)))
      return false;
    for (; at < end; ++at) {
      const Timing timing = timings_[sent[at]];
      for (size_t axis = 0; axis < axes; ++axis) {
        Number& number = steps_[column][sent[at]][axis];
        int64_t change = changed ? *residual++ : 0;
        if (changed && packed) change += Predicted(number.last, tick - timing.updated, timing.span);
        number = {number.steps + change, number.steps == 0 ? 0 : change};
      }
    }
  }
  return residual == residuals->end();
}

void Mirror::ApplyTurnover(const v1::Frame& frame) {
  const Turnover turnover({agents_.ids().data(), static_cast<size_t>(agents_.ids_size())}, frame);
  turnover.ApplyTo(agents_);
  turnover.ApplyTo(timings_);
  for (size_t v = 0; v < kVectors.size(); ++v) {
    if ((frame.deltas().*kVectors[v].present)()) turnover.ApplyTo(steps_[v]);
  }
}

// The server of a first frame does not know what this mirror held. In another history, no agent is
// the one that it was.
void Mirror::CompareWith(const std::vector<uint64_t>& before, const v1::Frame& frame) {
  const auto gone = [&](uint64_t id) {
    return frame.epoch() != epoch_ || Has(frame.despawned(), id);
  };
  entered_.clear();
  left_.clear();
  despawned_.clear();
  for (const uint64_t id : before) {
    if (gone(id)) {
      despawned_.push_back(id);
    } else if (!Find(id)) {
      left_.push_back(id);
    }
  }
  for (const uint64_t id : agents_.ids()) {
    if (gone(id) || !Has(before, id)) entered_.push_back(id);
  }
}

std::optional<int> Mirror::Find(uint64_t id) const {
  const auto& ids = agents_.ids();
  const auto found = std::lower_bound(ids.begin(), ids.end(), id);
  if (found == ids.end() || *found != id) return std::nullopt;
  return static_cast<int>(found - ids.begin());
}

}  // namespace throng::client
