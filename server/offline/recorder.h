#pragma once

#include <algorithm>
#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "throng/state.h"
#include "throng/v1/query.pb.h"

namespace throng::server {

// One slip of the hand should not cost an input file. Empty paths and devices pass.
absl::Status CheckDistinct(std::initializer_list<std::string> paths);

// Writes what an offline run produces. A file without a path is not written, and costs nothing.
class Recorder {
 public:
  struct Outputs {
    std::string trace;
    std::string events;
    std::string results;
    // Added to the trace, in this order. Each must be among ExtraColumnNames.
    std::vector<std::string> extra_columns;

    bool has_headings() const { return std::ranges::count(extra_columns, "heading") > 0; }
  };

  static std::vector<std::string> ExtraColumnNames();

  absl::Status Open(const Outputs& outputs);
  absl::Status WriteTrace(const State& state);
  absl::Status WriteEvents(const State& state);
  absl::Status WriteResult(const v1::QueryResult& result);
  absl::Status Close();

 private:
  struct Output {
    absl::Status Open(const std::string& file_path);
    absl::Status Write(const std::string& text) const;
    absl::Status Close();

    std::string path;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{nullptr, std::fclose};
  };

  std::vector<float (AgentView::*)() const> extra_columns_;
  Output trace_;
  Output events_;
  Output results_;
};

}  // namespace throng::server
