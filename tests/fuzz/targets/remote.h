#pragma once

#include "tests/fuzz/targets/seeds.h"

#include <cstdint>

// The targets for what web servers send, and for the addresses and settings that lead to them.
namespace tg::fuzz {

/// These take a Bundle of whole HTTP replies: see `playServer`.
int64_t runHttp(std::string_view input);
int64_t runHub(std::string_view input);
int64_t runBucket(std::string_view input);
Seeds httpSeeds();
Seeds hubSeeds();
Seeds bucketSeeds();

/// The input is both AWS's config file and its credentials file.
int64_t runAwsConfig(std::string_view input);
Seeds awsConfigSeeds();

/// Only parses, and opens nothing.
int64_t runAddress(std::string_view input);
Seeds addressSeeds();

} // namespace tg::fuzz
