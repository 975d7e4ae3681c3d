#include "core/formats/ssh/ssh.h"

#include "core/io/ssh/sftp_store.h"

namespace tg {

const Scheme sshScheme{
    .name = "ssh",
    .locate = [](const Location& location,
                 Job& job) { return ssh::placeAt(ssh::Address::of(location), job); },
    .digest = [](const Location& location,
                 Job& job) { return ssh::digestOf(ssh::Address::of(location), job); },
};

} // namespace tg
