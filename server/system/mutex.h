#pragma once

#include "throng/internal/mutex.h"

namespace throng::server {

using internal::Mutex;
using internal::MutexLock;
using internal::MutexUnlock;

}  // namespace throng::server
