#include "world/listings.h"

#include <algorithm>
#include <functional>
#include <vector>

#include "absl/strings/str_cat.h"
#include "throng/proto/errors.h"
#include "world/limits.h"
#include "world/page_token.h"
#include "world/translate.h"

namespace throng::server {
namespace {

constexpr uint32_t kDefaultPage = 1000;
constexpr uint32_t kLargestPage = 4000;
constexpr size_t kPageBytes = 512 << 10;

// Each takes at most 45 bytes, if it shares no vertex.
constexpr size_t kTrianglesInPage = 10'000;

// Adds items to a page until it is full, and then names the next in its token.
template <typename Page, typename Message>
class Pager {
 public:
  Pager(Page& page, google::protobuf::RepeatedPtrField<Message>& items, size_t size)
      : page_(page), items_(items), room_(size) {}

  bool full() const { return !page_.next_page_token().empty(); }

  void Add(const auto& item) {
    if (room_-- == 0 || bytes_ > kPageBytes)
      return page_.set_next_page_token(absl::StrCat(item.id));
    ToProto(item, *items_.Add());
    bytes_ += items_.rbegin()->ByteSizeLong();
  }

 private:
  Page& page_;
  google::protobuf::RepeatedPtrField<Message>& items_;
  size_t room_;
  size_t bytes_ = 0;
};

// For a list that the state keeps by id. `item_of` looks through any pointer to an item.
template <typename Page, typename Messages>
absl::StatusOr<Page> ListById(const std::string& token, uint64_t tick, const auto& list,
                              auto item_of, Messages* (Page::*messages)()) {
  const absl::StatusOr<uint64_t> first = FirstOfPage(token);
  if (!first.ok()) return first.status();
  Page page;
  page.set_tick(tick);
  Pager pager(page, *(page.*messages)(), kLargestPage);
  auto next = std::partition_point(list.begin(), list.end(),
                                   [&](const auto& entry) { return item_of(entry).id < *first; });
  for (; next != list.end() && !pager.full(); ++next) pager.Add(item_of(*next));
  return page;
}

bool IsConcealed(AgentId id, const VisibleSet& visible, const State& state) {
  return visible.sight != nullptr ? !visible.Has(id, state)
                                  : (HiddenFrom(id, state) & visible.for_teams) != 0;
}

}  // namespace

absl::StatusOr<v1::ListAgentsResponse> List(const v1::ListAgentsRequest& request,
                                            const State& state) {
  THRONG_RETURN_IF_ERROR(
      CheckLimit("the number of ids", request.ids_size(), "the largest page", kLargestPage));
  const absl::StatusOr<uint64_t> first = FirstOfPage(request.page_token());
  if (!first.ok()) return first.status();
  v1::ListAgentsResponse page;
  page.set_tick(state.tick());
  Pager pager(
      page, *page.mutable_agents(),
      request.page_size() == 0 ? kDefaultPage : std::min(request.page_size(), kLargestPage));
  if (request.ids().empty()) {
    for (size_t i = state.LowerBound(*first); i < state.agent_count() && !pager.full(); ++i)
      pager.Add(state.agent(i));
    return page;
  }
  std::vector<AgentId> ids(request.ids().begin(), request.ids().end());
  std::sort(ids.begin(), ids.end());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  for (const AgentId id : ids) {
    const size_t index = state.LowerBound(id);
    if (index == state.agent_count() || pager.full()) break;
    if (const Agent agent = state.agent(index); agent.id == id && id >= *first) pager.Add(agent);
  }
  return page;
}

void ConcealTargets(const VisibleSet& visible, const State& state, v1::ListAgentsResponse& page) {
  for (v1::Agent& agent : *page.mutable_agents()) {
    if (agent.has_follow() && IsConcealed(agent.follow().agent(), visible, state))
      agent.mutable_follow()->set_agent(0);
    if (agent.pursue().has_agent() && IsConcealed(agent.pursue().agent(), visible, state))
      agent.mutable_pursue()->set_agent(0);
  }
}

absl::StatusOr<v1::ListFlocksResponse> List(const v1::ListFlocksRequest& request,
                                            const State& state) {
  const absl::StatusOr<uint64_t> first = FirstOfPage(request.page_token());
  if (!first.ok()) return first.status();
  v1::ListFlocksResponse page;
  page.set_tick(state.tick());
  Pager pager(page, *page.mutable_flocks(), kLargestPage);
  for (size_t i = 0; i < state.flock_count() && !pager.full(); ++i) {
    if (state.flock(i).id >= *first) pager.Add(state.flock(i));
  }
  return page;
}

absl::StatusOr<v1::ListAreasResponse> List(const v1::ListAreasRequest& request,
                                           const State& state) {
  return ListById(
      request.page_token(), state.tick(), state.areas(),
      [](const auto& area) -> const Area& { return *area; }, &v1::ListAreasResponse::mutable_areas);
}

absl::StatusOr<v1::ListLinksResponse> List(const v1::ListLinksRequest& request,
                                           const State& state) {
  return ListById(request.page_token(), state.tick(), state.links(), std::identity(),
                  &v1::ListLinksResponse::mutable_links);
}

absl::StatusOr<v1::ListGroundResponse> List(const v1::ListGroundRequest& request,
                                            const State& state) {
  const absl::StatusOr<uint64_t> first = FirstOfPage(request.page_token());
  if (!first.ok()) return first.status();
  v1::ListGroundResponse page;
  page.set_tick(state.tick());
  const Ground* ground = state.ground();
  if (ground == nullptr || *first >= ground->triangles.size()) return page;
  const size_t end = std::min(*first + kTrianglesInPage, ground->triangles.size());
  ToProto(*ground, *first, end, *page.add_pieces());
  if (end < ground->triangles.size()) page.set_next_page_token(absl::StrCat(end));
  return page;
}

}  // namespace throng::server
