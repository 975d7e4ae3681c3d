#pragma once

#include "core/os/file.h"

// Sockets between the processes of one user. They carry whole messages, and no call on them blocks.
namespace tg::os {

/// Makes the folder if need be. Nothing unless it is this user's alone, and no link.
Descriptor openPrivateFolder(const std::string& path);
std::string userNumber();

/// Held until the descriptor is closed, or the process dies. Nothing if another process has it.
Descriptor lockFileIn(int folder, const std::string& name);

/// In the place of any socket that has the name.
Descriptor listenIn(int folder, const std::string& name);
void removeFrom(int folder, const std::string& name);
/// These give nothing if the other side is another user.
Descriptor acceptOwnUser(int listener);
Descriptor connectIn(int folder, const std::string& name);

/// Takes over a descriptor that the parent process has left open. Nothing if there is none.
Descriptor inherited(int number);

/// Returns once the other side has closed its end, or this side has called `hangUp`.
void waitForHangUp(int socket);
void hangUp(int socket);

} // namespace tg::os
