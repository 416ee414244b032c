#include <cstdint>
#include <cstdio>
#include <fstream>
#include <sstream>

#include "targets.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  throng::fuzz::THRONG_FUZZ_TARGET({reinterpret_cast<const char*>(data), size});
  return 0;
}

#ifndef THRONG_FUZZ
int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    std::puts(argv[i]);
    std::ostringstream bytes;
    bytes << std::ifstream(argv[i], std::ios::binary).rdbuf();
    throng::fuzz::THRONG_FUZZ_TARGET(bytes.str());
  }
  return argc > 1 ? 0 : 1;
}
#endif
