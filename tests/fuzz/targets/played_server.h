#pragma once

#include "tests/fuzz/targets/seeds.h"

#include <functional>

namespace tg::fuzz {

enum class Protocol { Vineyard, Http };

/// Runs `client` while a server answers from `input`, which is a Bundle. A request gets the first file whose
/// name has only words that occur in it, and the head is Vineyard's shared memory.
///
/// This program's connect() and getaddrinfo() are replaced, so that whatever address an input names,
/// nothing is looked up and the other end is a thread of ours.
void playServer(Protocol protocol, std::string_view input, const std::function<void()>& client);

Seeds vineyardSeeds();

} // namespace tg::fuzz
