#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "absl/strings/str_format.h"
#include "throng/limits.h"

namespace throng::server {

// Mirrors v1::ServerLimits.
struct ServerLimits {
  uint32_t max_worlds = 1000;
  uint32_t max_agents = Limits{}.max_agents;
  uint32_t max_obstacles = Limits{}.max_obstacles;
  uint32_t max_contact_pairs = 64'000'000;
  uint32_t max_flockmates = 65'536;
  uint32_t max_streams = 10'000;
  uint32_t max_message_bytes = 4 << 20;
  uint32_t max_upload_bytes = 1 << 30;
  uint32_t max_batch_commands = 250'000;
  uint32_t max_queued_commands = 4'000'000;
  uint32_t max_remembered_clients = 10'000;
  uint32_t max_batch_queries = 4096;
  uint32_t max_query_hits = 4096;
  uint32_t max_step_ticks = 100'000;
  uint32_t max_catch_up_ticks = 5;
  uint32_t max_history_ticks = 18'000;
  uint32_t max_history_events = 2'000'000;
  uint32_t max_rewind_ticks = 300;
  uint32_t max_query_work = 4'000'000;
  uint32_t max_view_agents = Limits{}.max_agents;
  uint32_t max_requests_per_second = 50'000;
  uint32_t max_player_requests_per_second = 500;
  uint32_t max_player_streams = 8;
  uint32_t max_unsaved_bytes = 256 << 20;
  uint32_t max_viewer_streams = 256;
  uint32_t max_guest_bytes = 64 << 10;
  uint32_t max_route_work = 20'000'000;
  uint32_t max_route_bytes = 1 << 30;
  uint32_t max_departures = 10'000;
  uint32_t max_queued_bytes = 128 << 20;
  // A year at 30 Hz, and still below a Unix time that is sent as a tick by mistake.
  uint32_t max_schedule_ticks = 1'000'000'000;
  uint32_t max_world_megabytes = 4096;  // `throng serve` takes half of the memory that it may use.
  uint32_t max_player_work_per_second = 3'000'000;
};

// Calls `visit(name, &ServerLimits::member, help)` for each.
template <typename Visitor>
void ForEachLimit(Visitor&& visit) {
  using L = ServerLimits;
  visit("max_worlds", &L::max_worlds, "Worlds on the server");
  visit("max_agents", &L::max_agents, "Agents in a world");
  visit("max_obstacles", &L::max_obstacles, "Obstacle edges in a world");
  visit("max_contact_pairs", &L::max_contact_pairs, "The highest pair limit a world may ask for");
  visit("max_flockmates", &L::max_flockmates, "The highest flockmate limit a world may ask for");
  visit("max_streams", &L::max_streams, "Open Join and Watch streams");
  visit("max_message_bytes", &L::max_message_bytes, "Bytes in one request message");
  visit("max_upload_bytes", &L::max_upload_bytes, "Bytes in a whole scenario or snapshot");
  visit("max_batch_commands", &L::max_batch_commands, "Commands in a batch, counting each id");
  visit("max_queued_commands", &L::max_queued_commands,
        "Commands waiting for a world's next tick; as many again may be scheduled");
  visit("max_remembered_clients", &L::max_remembered_clients,
        "Clients whose resends a world detects");
  visit("max_batch_queries", &L::max_batch_queries, "Queries in a batch");
  visit("max_query_hits", &L::max_query_hits, "Hits that a query may ask for");
  visit("max_step_ticks", &L::max_step_ticks, "Ticks in one Step");
  visit("max_catch_up_ticks", &L::max_catch_up_ticks, "Ticks that a late world runs back to back");
  visit("max_history_ticks", &L::max_history_ticks, "Ticks for which a world keeps its events");
  visit("max_history_events", &L::max_history_events, "Events that a world keeps");
  visit("max_rewind_ticks", &L::max_rewind_ticks, "The most ticks a world may keep for queries");
  visit("max_query_work", &L::max_query_work,
        "Agents and walls that a batch of queries may look at");
  visit("max_view_agents", &L::max_view_agents, "Agents in a view");
  visit("max_requests_per_second", &L::max_requests_per_second,
        "From one Join stream, or other calls from one connection");
  visit("max_player_requests_per_second", &L::max_player_requests_per_second,
        "From one player, in all");
  visit("max_player_streams", &L::max_player_streams, "Open streams of one player");
  visit("max_unsaved_bytes", &L::max_unsaved_bytes,
        "Bytes of commands that a world has not yet stored");
  visit("max_viewer_streams", &L::max_viewer_streams, "Open streams of one viewer");
  visit("max_guest_bytes", &L::max_guest_bytes,
        "Bytes in a player's or viewer's request, and from a player in one tick");
  visit("max_route_work", &L::max_route_work,
        "The most route building a world may ask for in a tick");
  visit("max_route_bytes", &L::max_route_bytes, "The most memory a world may ask for, for routes");
  visit("max_departures", &L::max_departures, "Departures of a world that are not settled");
  visit("max_queued_bytes", &L::max_queued_bytes,
        "Bytes of commands waiting for a world's next tick; as many again may be scheduled");
  visit("max_schedule_ticks", &L::max_schedule_ticks, "How far ahead a batch may be scheduled");
  visit("max_world_megabytes", &L::max_world_megabytes,
        "A world's memory; by default half of what the server may use");
  visit("max_player_work_per_second", &L::max_player_work_per_second,
        "Steps of work that one player's commands may cause in a second");
}

// RESOURCE_EXHAUSTED if `value` is past `limit`.
inline absl::Status CheckLimit(const char* what, uint64_t value, const char* limit_name,
                               uint64_t limit) {
  if (value <= limit) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      absl::StrFormat("%s would be %d, but %s is %d", what, value, limit_name, limit));
}

}  // namespace throng::server
