#pragma once

#include "core/io/ssh/address.h"
#include "core/io/stores/store.h"

namespace tg::ssh {

// For a job that is on screen, or in a program that does not poll, ssh may prompt.

/// As Scheme::locate.
Place placeAt(const Address& address, Job& job);

/// As Scheme::digest. It returns only when all that it has seen is settled, so that a write which it has
/// missed came before its return, and any later one changes the next answer.
size_t digestOf(const Address& address, Job& job);

} // namespace tg::ssh
