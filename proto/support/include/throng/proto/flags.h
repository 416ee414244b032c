#pragma once

// What the programs share of their command lines.

#include <string>

#include "CLI/CLI.hpp"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "throng/proto/errors.h"

namespace throng::proto {

// Unlike CLI::Range, this refuses NaN.
inline CLI::Validator InRange(double least, double most) {
  return {[=](const std::string& text) {
            double value = 0;
            if (absl::SimpleAtod(text, &value) && value >= least && value <= most)
              return std::string();
            return absl::StrFormat("%s is not a number from %.10g to %.10g", Quoted(text), least,
                                   most);
          },
          ""};
}

}  // namespace throng::proto
