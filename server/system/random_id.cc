#include "system/random_id.h"

#include "absl/random/random.h"

namespace throng::server {

uint64_t RandomId() { return absl::Uniform<uint64_t>(absl::BitGen(), 1, uint64_t{1} << 53); }

}  // namespace throng::server
