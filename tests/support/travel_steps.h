#pragma once

#include "support/messages.h"

namespace throng::testing {

// `depart` is JSON.
inline v1::CommandBatch DepartBatch(const std::string& depart) {
  return BatchOf("", R"("travel": {"depart": )" + depart + "}");
}

inline v1::CommandBatch ArriveBatch(const v1::Departure& departure) {
  v1::CommandBatch batch;
  *batch.mutable_travel()->mutable_arrive() = departure;
  return batch;
}

inline v1::CommandBatch RefuseBatch(const v1::Departure& departure) {
  v1::CommandBatch batch;
  *batch.mutable_travel()->mutable_refuse() = departure;
  return batch;
}

inline v1::CommandBatch SettleBatch(const v1::Departure& departure, v1::TravelState state) {
  v1::CommandBatch batch;
  *batch.mutable_travel()->mutable_settle()->mutable_ticket() = departure.ticket();
  batch.mutable_travel()->mutable_settle()->set_state(state);
  return batch;
}

}  // namespace throng::testing
