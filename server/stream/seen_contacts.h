#pragma once

#include <cstdint>
#include <span>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "throng/state.h"

namespace throng::server {

// By AgentView::index: contact states to send in place of those that would give an agent away.
using SeenContacts = absl::flat_hash_map<uint32_t, ContactState>;

// For those of the agents at `indexes` that touch, or are constrained by, one that is not seen.
SeenContacts FindSeenContacts(const State& state, std::span<const uint32_t> indexes,
                              absl::FunctionRef<bool(AgentView)> is_seen);

}  // namespace throng::server
