#include "core/io/http/proxy.h"

#include "core/os/shared_library.h"

#include <QRegularExpression>
#include <QUrl>
#include <proxy.h>

#include <memory>

namespace tg::http {
namespace {

// libcurl itself knows only the environment, and not the settings of GNOME or KDE.
inline constinit os::SharedLibrary libproxy(TENSORGLASS_LIBPROXY, "opening a URL");
TENSORGLASS_LAZY_FUNCTION(libproxy, px_proxy_factory_free_proxies);
TENSORGLASS_LAZY_FUNCTION(libproxy, px_proxy_factory_get_proxies);
TENSORGLASS_LAZY_FUNCTION(libproxy, px_proxy_factory_new);

} // namespace

std::optional<std::string> proxyFor(const QUrl& url) {
    static const QRegularExpression loopback(uR"(^(localhost(\..*)?|127(\.\d+){3}|::1)$)"_qs);
    if (loopback.match(url.host()).hasMatch())
        return "";
    const auto isSet = [](const char* name) { return !qEnvironmentVariableIsEmpty(name); };
    if (isSet("all_proxy") || isSet("ALL_PROXY") ||
        (url.scheme() == u"https" ? isSet("https_proxy") || isSet("HTTPS_PROXY") : isSet("http_proxy")))
        return std::nullopt;
    static pxProxyFactory* const factory = px_proxy_factory_new();
    // A script may make the choice, and is not shown the path or the query.
    const QByteArray origin =
        url.toEncoded(QUrl::RemoveUserInfo | QUrl::RemovePath | QUrl::RemoveQuery | QUrl::RemoveFragment);
    const std::unique_ptr<char*, decltype(&::px_proxy_factory_free_proxies)> choices(
        px_proxy_factory_get_proxies(factory, (origin + '/').constData()), px_proxy_factory_free_proxies);
    for (char** choice = choices.get(); choice && *choice; ++choice) {
        const std::string proxy = *choice;
        const std::string scheme = proxy.substr(0, proxy.find("://"));
        if (scheme == "direct")
            break;
        if (scheme == "socks" || scheme == "socks5") // The "h" has the proxy look the host up.
            return "socks5h" + proxy.substr(scheme.size());
        if (scheme == "http" || scheme == "https" || scheme == "socks4" || scheme == "socks5h")
            return proxy;
    }
    return "";
}

} // namespace tg::http
