#include "turnover.h"

#include <iterator>
#include <string>

#include "google/protobuf/reflection.h"

namespace throng::client {

using Columns = v1::AgentColumns;
using Field = google::protobuf::FieldDescriptor;

Turnover::Turnover(std::span<const uint64_t> ids, const v1::Frame& frame)
    : rows_(frame.agents()), before_(ids.size()) {
  std::vector<uint64_t> gone(frame.left_size() + frame.despawned_size());
  std::merge(frame.left().begin(), frame.left().end(), frame.despawned().begin(),
             frame.despawned().end(), gone.begin());
  runs_.reserve(gone.size() + rows_.ids_size() + 1);
  places_.reserve(rows_.ids_size());
  size_t old = 0;
  const auto keep_until = [&](size_t end) {
    if (end > old) runs_.push_back({old, after_, end - old});
    after_ += end - old;
    old = end;
  };
  auto next_gone = gone.begin();
  auto next_row = rows_.ids().begin();
  while (next_gone != gone.end() || next_row != rows_.ids().end()) {
    const bool goes =
        next_row == rows_.ids().end() || (next_gone != gone.end() && *next_gone <= *next_row);
    const uint64_t id = goes ? *next_gone++ : *next_row++;
    size_t at = old;
    while (at < ids.size() && ids[at] < id) ++at;
    keep_until(at);
    const bool known = at < ids.size() && ids[at] == id;
    if (goes) {
      old += known;
      continue;
    }
    places_.push_back(after_);
    if (known) {
      keep_until(at + 1);
    } else {
      ++after_;
    }
  }
  keep_until(ids.size());
}

template <typename T>
void Turnover::Gather(const Field* field, const Columns& kept, Columns& out) const {
  const auto old = Columns::GetReflection()->GetRepeatedFieldRef<T>(kept, field);
  const auto fresh = Columns::GetReflection()->GetRepeatedFieldRef<T>(rows_, field);
  const auto column = Columns::GetReflection()->GetMutableRepeatedFieldRef<T>(&out, field);
  auto run = runs_.begin();
  for (size_t place = 0, row = 0; place < after_; ++place) {
    if (row < places_.size() && places_[row] == place) {
      column.Add(fresh.Get(row++));
    } else {
      while (place >= run->to + run->count) ++run;
      column.Add(old.Get(run->from + place - run->to));
    }
  }
}

// By reflection, so that a new column needs no code here.
void Turnover::ApplyTo(Columns& agents) const {
  std::vector<const Field*> fields;
  Columns::GetReflection()->ListFields(rows_.ids().empty() ? agents : rows_, &fields);
  std::erase_if(fields, [](auto* field) { return field->number() == Columns::kIdsFieldNumber; });
  if (!fields.empty()) {
    Columns merged;
    for (const Field* field : fields) {
      switch (field->cpp_type()) {
        case Field::CPPTYPE_FLOAT:
          Gather<float>(field, agents, merged);
          break;
        case Field::CPPTYPE_UINT32:
          Gather<uint32_t>(field, agents, merged);
          break;
        case Field::CPPTYPE_UINT64:
          Gather<uint64_t>(field, agents, merged);
          break;
        case Field::CPPTYPE_BOOL:
          Gather<bool>(field, agents, merged);
          break;
        case Field::CPPTYPE_STRING:
          Gather<std::string>(field, agents, merged);
          break;
        default:
          Gather<int32_t>(field, agents, merged);
      }
    }
    merged.mutable_ids()->Swap(agents.mutable_ids());
    agents.Swap(&merged);
  }
  auto& ids = *agents.mutable_ids();
  ids.Resize(static_cast<int>(std::max(before_, after_)), 0);
  Shift(ids.mutable_data());
  ids.Truncate(static_cast<int>(after_));
  for (int row = 0; row < rows_.ids_size(); ++row) ids[places_[row]] = rows_.ids(row);
}

}  // namespace throng::client
