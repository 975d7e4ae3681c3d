#pragma once

#include <string>

class QUrl;

namespace tg::http {

/// The URL of the proxy that the desktop's settings or the environment give for `url`, in libcurl's form.
/// Empty for a direct connection, which this machine's own addresses always get.
std::string proxyFor(const QUrl& url);

} // namespace tg::http
