#include "world/schedule.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "world/page_token.h"

namespace throng::server {
namespace {

constexpr int kLargestPage = 1000;

uint64_t OwnSequence(const BatchName& name) { return name.client_id.empty() ? 0 : name.sequence; }

}  // namespace

void Schedule::Add(const Batch& batch) {
  const uint64_t number = ++last_number_;
  const v1::CommandBatch& header = batch.header;
  Entry entry{
      {header.tick(), header.client_id(), header.client_id().empty() ? number : header.sequence()},
      batch.packed};
  size_ += entry.batch.size();
  entries_.emplace(Place(header.tick(), number), std::move(entry));
}

Schedule::Entry Schedule::Take(Entries::const_iterator entry) {
  size_ -= entry->second.batch.size();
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
    return UnknownPageToken(request.page_token());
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
    listed.set_bytes(batch.size().bytes);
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
