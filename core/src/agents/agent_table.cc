#include "agents/agent_table.h"

#include <array>
#include <bit>

namespace throng::internal {
namespace {

// 0 and -0 are equal, and yet may lead to other results.
template <typename Record>
bool HaveSameBits(const Record& a, const Record& b) {
  using Bits = std::array<char, sizeof(Record)>;
  return std::bit_cast<Bits>(a) == std::bit_cast<Bits>(b);
}

template <typename Record>
void WriteIfChanged(AgentTable& table, Feature feature, Column<Record>& column, Row row,
                    const Record& record) {
  if (HaveSameBits(column.empty() ? Record{} : column[row], record)) return;
  if (column.empty()) table.Enable(feature);
  column.Edit()[row] = record;
}

}  // namespace

#define THRONG_READ(Record, column, one, feature) \
  if (!(column).empty()) records.one = (column)[row];
#define THRONG_WRITE(Record, column, one, feature) \
  WriteIfChanged(*this, Feature::feature, column, row, records.one);
#define THRONG_APPEND(Record, column, one, feature) \
  if (Feature::feature == Feature::kAlways || !(column).empty()) (column).Append(records.one);

AgentInputs AgentTable::InputsAt(Row row) const {
  AgentInputs records{.id = keys[row].id};
  THRONG_INPUT_COLUMNS(THRONG_READ)
  return records;
}

AgentResults AgentTable::ResultsAt(Row row) const {
  AgentResults records;
  THRONG_RESULT_COLUMNS(THRONG_READ)
  row = ReportOf(row);
  THRONG_REPORT_COLUMNS(THRONG_READ)
  return records;
}

void AgentTable::Write(Row row, const AgentInputs& records) {
  THRONG_ASSERT(records.id == keys[row].id && records.goal.state.IsValid());
  THRONG_INPUT_COLUMNS(THRONG_WRITE)
}

void AgentTable::Write(Row row, AgentResults records) {
  records.contact.report = ReportOf(row);
  THRONG_RESULT_COLUMNS(THRONG_WRITE)
  row = ReportOf(row);
  THRONG_REPORT_COLUMNS(THRONG_WRITE)
}

void AgentTable::Append(const AgentInputs& inputs) {
  THRONG_ASSERT(inputs.active);
  struct : AgentInputs, AgentResults {
  } const records{inputs,
                  {.contact = {.report = static_cast<uint32_t>(moved_positions.size())},
                   .moved_position = inputs.body.position}};
  keys.Append({.cell = 0, .id = inputs.id});
  THRONG_AGENT_COLUMNS(THRONG_APPEND)
  THRONG_REPORT_COLUMNS(THRONG_APPEND)
  // It may be the first to use a feature.
  Write(static_cast<Row>(size() - 1), inputs);
}

#undef THRONG_READ
#undef THRONG_WRITE
#undef THRONG_APPEND

void AgentTable::Enable(Feature feature) {
  ForEachColumn(
      [&](Feature needs, auto& column) {
        if (needs == feature) column.GrowTo(size());
      },
      *this);
}

}  // namespace throng::internal
