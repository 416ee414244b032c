#include "throng/client/travel.h"

#include "throng/proto/errors.h"

namespace throng::client {
namespace {

constexpr char kUnfinished[] = "the departure may still be open";

template <typename Step>
absl::StatusOr<v1::TravelResult> Take(const Client& client, const std::string& world,
                                      Step* (v1::Travel::*field)(), const Step& step) {
  v1::CommandBatch batch;
  *(batch.mutable_travel()->*field)() = step;
  const absl::StatusOr<v1::CommandResult> result = client.Submit(world, std::move(batch));
  THRONG_RETURN_IF_ERROR(result.status());
  if (result->has_travel()) return result->travel();
  return absl::UnimplementedError(client.address() + " is too old for travel");
}

// These say that the destination will not take the agents, and not that it is out of reach.
bool IsRefusal(const absl::Status& status) {
  return absl::IsAlreadyExists(status) || absl::IsInvalidArgument(status) ||
         absl::IsNotFound(status) || absl::IsResourceExhausted(status) ||
         absl::IsFailedPrecondition(status);
}

}  // namespace

absl::Status Travel(const Client& source, const std::string& world, const v1::Depart& depart,
                    const Client& destination) {
  THRONG_RETURN_IF_ERROR(
      proto::At("the destination", destination.GetWorld(depart.world()).status()));
  const auto left = Take(source, world, &v1::Travel::mutable_depart, depart);
  THRONG_RETURN_IF_ERROR(left.status());
  const auto open = source.ListDepartures(world, left->ticket());
  THRONG_RETURN_IF_ERROR(proto::At(kUnfinished, open.status()));
  if (open->empty()) return absl::AbortedError("another caller has settled the departure");
  return FinishDeparture(source, world, open->front(), destination);
}

absl::Status FinishDeparture(const Client& source, const std::string& world,
                             const v1::Departure& departure, const Client& destination) {
  auto decision = Take(destination, departure.world(), &v1::Travel::mutable_arrive, departure);
  absl::Status why = decision.status();
  if (IsRefusal(why))
    decision = Take(destination, departure.world(), &v1::Travel::mutable_refuse, departure);
  THRONG_RETURN_IF_ERROR(proto::At(kUnfinished, decision.status()));
  THRONG_RETURN_IF_ERROR(
      proto::At(kUnfinished, Take(source, world, &v1::Travel::mutable_settle, *decision).status()));
  if (decision->state() != v1::TRAVEL_STATE_REFUSED) return absl::OkStatus();
  why.Update(absl::AbortedError("the destination has refused them"));
  return proto::At("the agents have returned", why);
}

absl::Status FinishDepartures(const Client& source, const std::string& world,
                              const Client& destination, const std::string& server) {
  const absl::StatusOr<std::vector<v1::Departure>> open = source.ListDepartures(world);
  THRONG_RETURN_IF_ERROR(open.status());
  absl::Status status;
  for (const v1::Departure& departure : *open) {
    if (departure.server() != server) continue;
    status.Update(proto::At(absl::StrCat("departure ", departure.ticket().number()),
                            FinishDeparture(source, world, departure, destination)));
  }
  return status;
}

}  // namespace throng::client
