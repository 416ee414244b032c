#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "throng/v1/frame.pb.h"

namespace throng::client {

// How the agents that come and go with a delta frame shift the rest. They are few, so the rest move
// in long runs, and in place.
class Turnover {
 public:
  // `ids` has the agents before the frame.
  Turnover(std::span<const uint64_t> ids, const v1::Frame& frame);

  // Brings the ids up to date, and the columns that come in rows.
  void ApplyTo(v1::AgentColumns& agents) const;

  // For a list with an element for each agent. Those of new agents are T{}.
  template <typename T>
  void ApplyTo(std::vector<T>& list) const {
    list.resize(std::max(before_, after_));
    Shift(list.data());
    list.resize(after_);
  }

 private:
  // Agents that stay, and stay next to each other.
  struct Run {
    size_t from;
    size_t to;
    size_t count;
  };

  // In this order, no run lands on one that has yet to move.
  template <typename T>
  void Shift(T* list) const {
    for (const auto [from, to, count] : runs_) {
      if (to < from) std::copy_n(list + from, count, list + to);
    }
    size_t end = after_;
    for (auto run = runs_.rbegin(); run != runs_.rend(); ++run) {
      const auto [from, to, count] = *run;
      if (to > from) std::copy_backward(list + from, list + from + count, list + to + count);
      std::fill(list + to + count, list + end, T{});
      end = to;
    }
    std::fill(list, list + end, T{});
  }

  template <typename T>
  void Gather(const google::protobuf::FieldDescriptor* field, const v1::AgentColumns& kept,
              v1::AgentColumns& out) const;

  const v1::AgentColumns& rows_;
  const size_t before_;
  size_t after_ = 0;
  std::vector<Run> runs_;
  std::vector<size_t> places_;  // Of the rows.
};

}  // namespace throng::client
