#include <cstdio>

#include "throng/client/client.h"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const throng::client::Client client(argv[1]);
  client.CreateWorld("consumer", {}, /*paused=*/true).value();
  const uint64_t tick = client.Step("consumer", 5).value().tick();
  std::printf("the server stepped to tick %d\n", static_cast<int>(tick));
  return tick == 5 ? 0 : 1;
}
