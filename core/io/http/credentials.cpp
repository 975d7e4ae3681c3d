#include "core/io/http/credentials.h"

#include "core/base/error.h"

#include <QUrl>

namespace tg::http {
namespace {

constexpr const char* ownToken = "TENSORGLASS_TOKEN";
constexpr const char* ownHosts = "TENSORGLASS_TOKEN_HOST";

bool isHuggingFace(const QUrl& url) {
    return haveSameOrigin(url, QUrl(u"https://huggingface.co"_qs));
}

/// Null if no token is meant for `url`.
const char* tokenVariableFor(const QUrl& url) {
    const auto isSet = [](const char* variable) { return !qgetenv(variable).trimmed().isEmpty(); };
    for (const QString& listed : qEnvironmentVariable(ownHosts).split(u',', Qt::SkipEmptyParts)) {
        // A token travels unencrypted only where the user has written "http://".
        const QString host = listed.trimmed();
        if (isSet(ownToken) && haveSameOrigin(url, QUrl(host.contains(u"://") ? host : "https://" + host)))
            return ownToken;
    }
    return isHuggingFace(url) && isSet("HF_TOKEN") ? "HF_TOKEN" : nullptr;
}

} // namespace

bool haveSameOrigin(const QUrl& a, const QUrl& b) {
    const int usualPort = a.scheme() == u"https" ? 443 : 80;
    return a.scheme() == b.scheme() && a.host() == b.host() && a.port(usualPort) == b.port(usualPort);
}

std::string authorizationFor(const QUrl& url) {
    if (!url.userInfo().isEmpty())
        return "Basic " + (url.userName() + u':' + url.password()).toUtf8().toBase64().toStdString();
    const char* variable = tokenVariableFor(url);
    if (!variable)
        return {};
    const std::string token = qgetenv(variable).trimmed().toStdString();
    if (!std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; }))
        fail(ErrorKind::Usage, "{} must hold only the token, in ASCII and without spaces", variable);
    return "Bearer " + token;
}

std::string adviceOnAccess(const QUrl& url) {
    if (!url.userInfo().isEmpty())
        return "it did not accept the user and password in the URL";
    if (const char* variable = tokenVariableFor(url))
        return fmt::format("it did not accept the token in {}", variable);
    if (isHuggingFace(url))
        return "for a private or gated model, set HF_TOKEN";
    const QUrl origin = url.adjusted(QUrl::RemovePath | QUrl::RemoveQuery | QUrl::RemoveFragment);
    return fmt::format("{}to send a token, set {} and {}={}",
                       url.hasQuery() ? "a signed URL may have expired; " : "", ownToken, ownHosts,
                       origin.toEncoded().toStdString());
}

} // namespace tg::http
