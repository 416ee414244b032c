#pragma once

#include "import/import.h"
#include "throng/proto/flags.h"

namespace throng::ctl {

// The flags that say how to read a level. `file` is the flag or argument that names it, and is what
// is returned.
CLI::Option* AddMapFlags(CLI::App& command, const char* file, maps::ImportOptions& map);

}  // namespace throng::ctl
