#pragma once

#include "gtest/gtest.h"
#include "support/process.h"

namespace throng::testing {

// NAME.key and NAME.crt in the folder: a certificate for 127.0.0.1 that is its own authority.
inline void MakeCertificate(const Folder& folder, const std::string& name) {
  const Finished made =
      Execute({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
               "-nodes", "-subj", "/CN=" + name, "-addext", "subjectAltName=IP:127.0.0.1",
               "-keyout", folder.Path(name + ".key"), "-out", folder.Path(name + ".crt")});
  ASSERT_EQ(made.status, 0) << made.err;
}

inline constexpr char kSecret[] = "a secret that only these tests use, long enough";

}  // namespace throng::testing
