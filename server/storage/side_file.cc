#include "storage/side_file.h"

#include <cstdint>
#include <fstream>
#include <vector>

namespace throng::server {
namespace {

// The layout is in "The Write-Ahead Log" of SQLite's file format. Its fields are big-endian words.
constexpr size_t kHeaderWords = 8;
constexpr size_t kFrameHeaderWords = 6;
constexpr uint32_t kLargestPage = 65'536;

uint32_t Field(uint32_t word) { return __builtin_bswap32(word); }

bool Read(std::ifstream& in, std::vector<uint32_t>& words) {
  return !!in.read(reinterpret_cast<char*>(words.data()),
                   static_cast<std::streamsize>(4 * words.size()));
}

// It runs on from frame to frame, in the byte order of the machine that wrote it.
struct Checksum {
  void Add(const uint32_t* words, size_t count) {
    for (size_t i = 0; i < count; i += 2) {
      first += words[i] + second;
      second += words[i + 1] + first;
    }
  }
  bool Matches(const uint32_t* stored) const {
    return first == Field(stored[0]) && second == Field(stored[1]);
  }

  uint32_t first = 0;
  uint32_t second = 0;
};

}  // namespace

absl::Status CheckWriteAheadLog(const std::string& path) {
  const absl::Status damaged =
      absl::DataLossError("its -wal file is damaged, and holds later commits");
  std::ifstream in(path + "-wal", std::ios::binary);
  std::vector<uint32_t> header(kHeaderWords);
  if (!Read(in, header)) return absl::OkStatus();
  Checksum sum;
  sum.Add(header.data(), 6);
  if (!sum.Matches(&header[6]) || Field(header[2]) > kLargestPage)
    return in.peek() == EOF ? absl::OkStatus() : damaged;

  bool whole = true;
  int commits_after = 0;
  for (std::vector<uint32_t> frame(kFrameHeaderWords + Field(header[2]) / 8 * 2);
       Read(in, frame);) {
    // Frames with other salts are left from before the log last started over.
    const bool current = frame[2] == header[4] && frame[3] == header[5];
    sum.Add(frame.data(), 2);
    sum.Add(&frame[kFrameHeaderWords], frame.size() - kFrameHeaderWords);
    whole = whole && current && sum.Matches(&frame[4]);
    commits_after += !whole && current && frame[1] != 0;
  }
  return commits_after > 1 ? damaged : absl::OkStatus();
}

}  // namespace throng::server
