#include "world/schedule.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "throng/proto/errors.h"
#include "world/commands.h"

namespace throng::server {
namespace {

constexpr int kLargestPage = 1000;

// What keeping a batch takes besides its own bytes, a caller who waits for it included.
constexpr size_t kBatchOverhead = 256;

// An empty batch is kept like any other, so it must count for something.
size_t WeightOf(const v1::CommandBatch& batch) {
  return std::max<size_t>(CommandCount(batch.commands()), 1);
}

uint64_t OwnSequence(const BatchName& name) { return name.client_id.empty() ? 0 : name.sequence; }

}  // namespace

PackedBatch::PackedBatch(const v1::CommandBatch& batch)
    : wire(std::make_shared<std::string>(batch.SerializeAsString())), commands(WeightOf(batch)) {}

v1::CommandBatch PackedBatch::Unpack() const {
  v1::CommandBatch batch;
  static_cast<void>(batch.ParseFromString(*wire));
  return batch;
}

QueueSize QueueSize::Of(const v1::CommandBatch& batch) {
  return {WeightOf(batch), batch.ByteSizeLong() + kBatchOverhead};
}

QueueSize QueueSize::Of(const PackedBatch& batch) {
  return {batch.commands, batch.wire->size() + kBatchOverhead};
}

absl::Status QueueSize::CheckRoom(const QueueSize& more, const char* what,
                                  const ServerLimits& limits) const {
  const QueueSize all{commands + more.commands, bytes + more.bytes};
  if (all.commands > limits.max_queued_commands) {
    return CheckLimit(absl::StrCat("the number of ", what).c_str(), all.commands,
                      "max_queued_commands", limits.max_queued_commands);
  }
  if (all.bytes <= limits.max_queued_bytes) return absl::OkStatus();
  return CheckLimit(absl::StrCat("the bytes of ", what).c_str(), all.bytes, "max_queued_bytes",
                    limits.max_queued_bytes);
}

void Schedule::Add(const v1::CommandBatch& batch) {
  const uint64_t number = ++last_number_;
  Entry entry{
      {batch.tick(), batch.client_id(), batch.client_id().empty() ? number : batch.sequence()},
      PackedBatch(batch)};
  size_ += QueueSize::Of(entry.batch);
  entries_.emplace(Place(batch.tick(), number), std::move(entry));
}

Schedule::Entry Schedule::Take(Entries::const_iterator entry) {
  size_ -= QueueSize::Of(entry->second.batch);
  return std::move(entries_.extract(entry).mapped());
}

Schedule::Entries::const_iterator Schedule::Find(Place place,
                                                 const v1::ScheduleFilter& filter) const {
  for (auto entry = entries_.lower_bound(std::max(place, Place(filter.first_tick(), 0)));
       entry != entries_.end(); ++entry) {
    const BatchName& name = entry->second.name;
    if (filter.has_last_tick() && name.tick > filter.last_tick()) break;
    if ((!filter.has_client_id() || name.client_id == filter.client_id()) &&
        (!filter.has_sequence() || OwnSequence(name) == filter.sequence())) {
      return entry;
    }
  }
  return entries_.end();
}

std::vector<BatchName> Schedule::Cancel(const v1::ScheduleFilter& filter) {
  std::vector<BatchName> names;
  Place place;
  for (auto entry = Find(place, filter); entry != entries_.end(); entry = Find(place, filter)) {
    place = entry->first;
    names.push_back(Take(entry).name);
  }
  return names;
}

absl::StatusOr<v1::ListScheduledResponse> Schedule::List(
    const v1::ListScheduledRequest& request) const {
  Place place;
  const std::pair<std::string, std::string> token = absl::StrSplit(request.page_token(), '/');
  if (!request.page_token().empty() && !(absl::SimpleAtoi(token.first, &place.first) &&
                                         absl::SimpleAtoi(token.second, &place.second))) {
    return absl::InvalidArgumentError(absl::StrCat(
        "page_token is ", proto::Quoted(request.page_token()), ", which no page has given"));
  }
  v1::ListScheduledResponse page;
  for (auto entry = Find(place, request.filter()); entry != entries_.end();
       entry = Find({place.first, place.second + 1}, request.filter())) {
    place = entry->first;
    if (page.batches_size() == kLargestPage) {
      page.set_next_page_token(absl::StrCat(place.first, "/", place.second));
      break;
    }
    const auto& [name, batch] = entry->second;
    v1::ScheduledBatch& listed = *page.add_batches();
    listed.set_tick(name.tick);
    listed.set_client_id(name.client_id);
    listed.set_sequence(OwnSequence(name));
    listed.set_command_count(batch.commands);
    listed.set_bytes(QueueSize::Of(batch).bytes);
  }
  return page;
}

std::vector<PackedBatch> Schedule::batches() const {
  std::vector<PackedBatch> all;
  all.reserve(entries_.size());
  for (const auto& [place, entry] : entries_) all.push_back(entry.batch);
  return all;
}

}  // namespace throng::server
