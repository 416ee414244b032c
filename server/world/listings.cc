#include "world/listings.h"

#include <algorithm>
#include <vector>

#include "absl/strings/numbers.h"
#include "throng/proto/errors.h"
#include "world/limits.h"
#include "world/translate.h"

namespace throng::server {
namespace {

constexpr uint32_t kDefaultPage = 1000;
constexpr uint32_t kLargestPage = 4000;
constexpr size_t kPageBytes = 512 << 10;

// A token is the id that its page starts at.
absl::StatusOr<uint64_t> FirstId(const std::string& token) {
  uint64_t id = 0;
  if (token.empty() || absl::SimpleAtoi(token, &id)) return id;
  return absl::InvalidArgumentError(
      absl::StrCat("page_token is ", proto::Quoted(token), ", which no page has given"));
}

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

}  // namespace

absl::StatusOr<v1::ListAgentsResponse> List(const v1::ListAgentsRequest& request,
                                            const State& state) {
  THRONG_RETURN_IF_ERROR(
      CheckLimit("the number of ids", request.ids_size(), "the largest page", kLargestPage));
  const absl::StatusOr<uint64_t> first = FirstId(request.page_token());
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

absl::StatusOr<v1::ListFlocksResponse> List(const v1::ListFlocksRequest& request,
                                            const State& state) {
  const absl::StatusOr<uint64_t> first = FirstId(request.page_token());
  if (!first.ok()) return first.status();
  v1::ListFlocksResponse page;
  page.set_tick(state.tick());
  Pager pager(page, *page.mutable_flocks(), kLargestPage);
  for (size_t i = 0; i < state.flock_count() && !pager.full(); ++i) {
    if (state.flock(i).id >= *first) pager.Add(state.flock(i));
  }
  return page;
}

}  // namespace throng::server
