#pragma once

#include "core/io/http/client.h"
#include "core/io/stores/store.h"

namespace tg::http {

/// The files below `folder`, whose path ends in "/". Its query, which may be a signature for the
/// whole folder, goes with each request.
StorePtr urlStore(std::shared_ptr<Client> client, QUrl folder, int64_t blockBytes);

} // namespace tg::http
