#include "zones.h"

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "throng/client/travel.h"
#include "throng/proto/errors.h"

namespace throng::ctl {

void ZoneCommands::AddTo(const Adder& add) {
  CLI::App& clone = *add("clone", "Copy a world, sharing its map in memory",
                         [this](auto& client) { return Clone(client); });
  clone.add_option("TEMPLATE", world_, "The world to copy")->required();
  clone.add_option("NAME", *clone_.mutable_name(), "The copy's name")->required();
  clone.add_option_function<double>(
      "--idle-timeout-seconds",
      [this](double seconds) { clone_.set_idle_timeout_seconds(seconds); },
      "Delete the copy once it is unused for this long; 0 is never (default: 300)");
  clone.add_flag_callback(
      "--paused", [this] { clone_.set_paused(true); }, "Start with the clock stopped");

  CLI::App& travel = *add("travel", "Take agents to another world, exactly once",
                          [this](auto& client) { return Travel(client); });
  travel.add_option("FROM", world_, "The world that they leave")->required();
  travel.add_option("TO", *depart_.mutable_world(), "The world that they enter")->required();
  travel.add_option("--agents", agents_, "Their ids, such as 7,8")->delimiter(',')->required();
  travel
      .add_option_function<std::array<float, 2>>(
          "--position", [this](const auto& given) { position_ = given; },
          "Where they arrive (default: where they were)")
      ->delimiter(',')
      ->type_name("X,Y");
  travel.add_option("--address", *depart_.mutable_address(),
                    "What their players are told to connect to (default: as before)");
  travel.add_flag_callback(
      "--keep-orders", [this] { depart_.set_keep_orders(true); },
      "Keep their destinations and flocks");

  CLI::App& departures = *add("departures", "List or finish the travels that were interrupted",
                              [this](auto& client) { return Departures(client); });
  departures.add_option("NAME", world_, "The world that the agents left")->required();
  CLI::Option* finish =
      departures.add_flag("--finish", finish_, "Finish those that are for the server of --to");
  departures
      .add_option("--force-return", force_return_,
                  "Take this departure's agents back, since its destination is gone for good")
      ->type_name("NUMBER")
      ->excludes(finish);
  for (CLI::App* command : {&travel, &departures})
    command->add_option("--to", server_, "The destination's HOST:PORT (default: the same server)");
}

client::Client ZoneCommands::Destination(const client::Client& source) const {
  if (server_.empty()) return source;
  return client::Client(server_, ClientOptionsFor(access_).value_or(client::ClientOptions()));
}

absl::Status ZoneCommands::Clone(const client::Client& client) {
  clone_.set_world(world_);
  const absl::StatusOr<v1::World> made = client.CloneWorld(clone_);
  THRONG_RETURN_IF_ERROR(made.status());
  absl::PrintF("made %s from %s with %d agents\n", made->name(), world_, made->agent_count());
  return absl::OkStatus();
}

absl::Status ZoneCommands::Travel(const client::Client& source) {
  depart_.set_server(server_);
  for (const uint64_t id : agents_) {
    v1::Traveller& traveller = *depart_.add_travellers();
    traveller.set_id(id);
    if (!position_) continue;
    traveller.mutable_changes()->mutable_position()->set_x((*position_)[0]);
    traveller.mutable_changes()->mutable_position()->set_y((*position_)[1]);
  }
  return client::Travel(source, world_, depart_, Destination(source));
}

absl::Status ZoneCommands::Departures(const client::Client& source) const {
  if (force_return_) return ForceReturn(source);
  const absl::Status finished =
      finish_ ? client::FinishDepartures(source, world_, Destination(source), server_)
              : absl::OkStatus();
  const absl::StatusOr<std::vector<v1::Departure>> open = source.ListDepartures(world_);
  THRONG_RETURN_IF_ERROR(open.status());
  for (const v1::Departure& departure : *open) {
    const auto id = [](std::string* out, const v1::Agent& a) { absl::StrAppend(out, a.id()); };
    absl::PrintF("%d: agents %s left at tick %d for %s on %s\n", departure.ticket().number(),
                 absl::StrJoin(departure.originals(), ",", id), departure.tick(),
                 proto::Quoted(departure.world()),
                 departure.server().empty() ? "this server" : proto::Quoted(departure.server()));
  }
  return finished;
}

absl::Status ZoneCommands::ForceReturn(const client::Client& source) const {
  const absl::StatusOr<std::vector<v1::Departure>> open = source.ListDepartures(world_);
  THRONG_RETURN_IF_ERROR(open.status());
  for (const v1::Departure& departure : *open) {
    if (departure.ticket().number() != force_return_) continue;
    if (departure.server() != server_) {
      return absl::InvalidArgumentError(
          absl::StrCat("that departure needs --to ", proto::Quoted(departure.server())));
    }
    if (Destination(source).GetWorld(departure.world()).ok())
      return absl::FailedPreconditionError("the destination is still there, so use --finish");
    v1::CommandBatch batch;
    v1::TravelResult& refusal = *batch.mutable_travel()->mutable_settle();
    *refusal.mutable_ticket() = departure.ticket();
    refusal.set_state(v1::TRAVEL_STATE_REFUSED);
    return source.Submit(world_, batch).status();
  }
  return absl::NotFoundError(absl::StrFormat("there is no open departure %d", *force_return_));
}

}  // namespace throng::ctl
