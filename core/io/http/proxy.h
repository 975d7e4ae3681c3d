#pragma once

#include <optional>
#include <string>

class QUrl;

namespace tg::http {

/// Nothing if the environment names a proxy for `url`, which libcurl then finds by itself. Otherwise the one
/// in the desktop's settings, in libcurl's form. Empty for a direct connection, which this machine's own
/// addresses always get.
std::optional<std::string> proxyFor(const QUrl& url);

} // namespace tg::http
