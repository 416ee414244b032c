#include "throng/client/mirror.h"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "google/protobuf/reflection.h"
#include "rice.h"
#include "throng/client/cells.h"
#include "throng/proto/errors.h"

namespace throng::client {
namespace {

using Columns = v1::AgentColumns;
using Field = google::protobuf::FieldDescriptor;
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

// Where an agent's values come from: an index among the agents kept, and one in the frame's rows.
struct Source {
  static constexpr int kNone = -1;
  int kept = kNone;
  int row = kNone;
};

bool Has(const auto& sorted, uint64_t id) {
  return std::binary_search(sorted.begin(), sorted.end(), id);
}

std::vector<Source> Merge(const Columns& kept, const v1::Frame& frame) {
  const auto& rows = frame.agents().ids();
  std::vector<uint64_t> gone;
  std::merge(frame.left().begin(), frame.left().end(), frame.despawned().begin(),
             frame.despawned().end(), std::back_inserter(gone));
  std::vector<Source> sources;
  sources.reserve(kept.ids_size() + rows.size());
  auto next_gone = gone.begin();
  int row = 0;
  for (int old = 0; old < kept.ids_size(); ++old) {
    const uint64_t id = kept.ids(old);
    while (next_gone != gone.end() && *next_gone < id) ++next_gone;
    if (next_gone != gone.end() && *next_gone == id) continue;
    while (row < rows.size() && rows[row] < id) sources.push_back({.row = row++});
    sources.push_back({old, row < rows.size() && rows[row] == id ? row++ : Source::kNone});
  }
  while (row < rows.size()) sources.push_back({.row = row++});
  return sources;
}

template <typename T>
void Gather(const Field* field, const std::vector<Source>& sources, const Columns& kept,
            const Columns& rows, Columns& out) {
  const auto old = Columns::GetReflection()->GetRepeatedFieldRef<T>(kept, field);
  const auto fresh = Columns::GetReflection()->GetRepeatedFieldRef<T>(rows, field);
  const auto column = Columns::GetReflection()->GetMutableRepeatedFieldRef<T>(&out, field);
  for (const Source source : sources) {
    column.Add(source.row != Source::kNone ? fresh.Get(source.row) : old.Get(source.kept));
  }
}

// By reflection, so that a new column needs no code here.
void GatherOthers(const std::vector<Source>& sources, const Columns& kept, const Columns& rows,
                  Columns& out) {
  std::vector<const Field*> fields;
  Columns::GetReflection()->ListFields(rows.ids().empty() ? kept : rows, &fields);
  for (const Field* field : fields) {
    if (field->number() == Columns::kIdsFieldNumber) continue;
    switch (field->cpp_type()) {
      case Field::CPPTYPE_FLOAT:
        Gather<float>(field, sources, kept, rows, out);
        break;
      case Field::CPPTYPE_UINT32:
        Gather<uint32_t>(field, sources, kept, rows, out);
        break;
      case Field::CPPTYPE_UINT64:
        Gather<uint64_t>(field, sources, kept, rows, out);
        break;
      case Field::CPPTYPE_BOOL:
        Gather<bool>(field, sources, kept, rows, out);
        break;
      case Field::CPPTYPE_STRING:
        Gather<std::string>(field, sources, kept, rows, out);
        break;
      default:
        Gather<int32_t>(field, sources, kept, rows, out);
    }
  }
}

// The agents that the frame does not defer.
std::vector<uint32_t> SentAgents(const v1::Frame& frame) {
  const std::string mask = absl::StrJoin(frame.deltas().deferred(), "");
  std::vector<uint32_t> sent;
  sent.reserve(frame.agent_count());
  for (uint32_t i = 0; i < frame.agent_count(); ++i) {
    if (i / 8 >= mask.size() || (mask[i / 8] >> i % 8 & 1) == 0) sent.push_back(i);
  }
  return sent;
}

int64_t Predicted(int64_t last, uint64_t elapsed, uint64_t span) {
  constexpr uint64_t kLongestReach = 16;
  if (elapsed == 0 || elapsed > kLongestReach * span) return 0;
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
  if (frame.agents().ids_size() + frame.left_size() + frame.despawned_size() > 0) ApplyRows(frame);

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
      for (const auto& numbers : steps_[v]) {
        column.AddAlreadyReserved(
            static_cast<float>(static_cast<double>(numbers[axis].steps) * precision));
      }
    }
  }
  for (const uint32_t agent : sent)
    timings_[agent] = {frame.tick(), frame.tick() - timings_[agent].updated};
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
        if (changed && precision_.packed())
          change += Predicted(number.last, frame.tick() - timing.updated, timing.span);
        number = {number.steps + change, number.steps == 0 ? 0 : change};
      }
    }
  }
  return residual == residuals->end();
}

void Mirror::ApplyRows(const v1::Frame& frame) {
  const std::vector<Source> sources = Merge(agents_, frame);
  Columns merged;
  merged.mutable_ids()->Reserve(sources.size());
  for (const Source source : sources) {
    merged.mutable_ids()->AddAlreadyReserved(
        source.kept != Source::kNone ? agents_.ids(source.kept) : frame.agents().ids(source.row));
  }
  GatherOthers(sources, agents_, frame.agents(), merged);
  agents_.Swap(&merged);

  const auto carry = [&]<typename T>(std::vector<T>& list) {
    std::vector<T> carried(sources.size());
    for (size_t i = 0; i < sources.size(); ++i) {
      if (sources[i].kept != Source::kNone) carried[i] = list[sources[i].kept];
    }
    list.swap(carried);
  };
  carry(timings_);
  for (size_t v = 0; v < kVectors.size(); ++v) {
    if ((frame.deltas().*kVectors[v].present)()) carry(steps_[v]);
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
