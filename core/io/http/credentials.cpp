#include "core/io/http/credentials.h"

#include "core/io/http/client.h"
#include "core/io/http/environment.h"
#include "core/io/http/hub_login.h"

#include <QUrl>

namespace tg::http {
namespace {

constexpr const char* ownToken = "TENSORGLASS_TOKEN";
constexpr const char* ownHosts = "TENSORGLASS_TOKEN_HOST";

std::optional<Token> tokenFor(const QUrl& url) {
    const std::string own = variable(ownToken);
    for (const QString& listed : qEnvironmentVariable(ownHosts).split(u',', Qt::SkipEmptyParts)) {
        // A token travels unencrypted only where the user has written "http://".
        const QString host = listed.trimmed();
        if (!own.empty() && haveSameOrigin(url, QUrl(host.contains(u"://") ? host : "https://" + host)))
            return Token{own, ownToken};
    }
    return hubTokenFor(url);
}

} // namespace

bool haveSameOrigin(const QUrl& a, const QUrl& b) {
    const int usualPort = a.scheme() == u"https" ? 443 : 80;
    return a.scheme() == b.scheme() && a.host() == b.host() && a.port(usualPort) == b.port(usualPort);
}

std::string authorizationFor(const QUrl& url) {
    if (!url.userInfo().isEmpty())
        return "Basic " + (url.userName() + u':' + url.password()).toUtf8().toBase64().toStdString();
    const std::optional<Token> token = tokenFor(url);
    if (!token)
        return {};
    requirePlainSecret(token->text, token->source);
    return "Bearer " + token->text;
}

std::string adviceOnAccess(const QUrl& url) {
    if (!url.userInfo().isEmpty())
        return "it did not accept the user and password in the URL";
    if (const std::optional<Token> token = tokenFor(url))
        return "it did not accept the token in " + token->source;
    if (isOnHub(url))
        return "for a private or gated repository, run `hf auth login` or set HF_TOKEN";
    const QUrl origin = url.adjusted(QUrl::RemovePath | QUrl::RemoveQuery | QUrl::RemoveFragment);
    return fmt::format("{}to send a token, set {} and {}={}",
                       url.hasQuery() ? "a signed URL may have expired; " : "", ownToken, ownHosts,
                       origin.toEncoded().toStdString());
}

void explainHubRefusal(const Reply& reply, const QUrl& url) {
    // The Hub's own sentence is not quoted, as a server may echo what it was sent.
    const std::string code = reply.header("x-error-code");
    const std::optional<Token> token = tokenFor(url);
    const std::string login = "run `hf auth login` or set HF_TOKEN";
    if (token && reply.header("x-error-message") == "Invalid credentials in Authorization header")
        throw PermanentError(
            fmt::format("the token in {} is wrong or has expired; {}", token->source, login));
    if (code == "GatedRepo")
        throw PermanentError(
            "the repository is gated: ask for access on its page" +
            (token ? ", with the account of the token in " + token->source : ", and then " + login));
    if (code == "RevisionNotFound")
        throw PermanentError("the repository has no such branch, tag or commit");
    if (reply.header("x-error-message") == "Access to this resource is disabled.")
        throw PermanentError("the repository has been disabled");
    // To a stranger, the Hub does not tell a private repository from one that does not exist.
    if (code == "RepoNotFound" || (reply.status() == 401 && isOnHub(url)))
        throw PermanentError(
            token ? fmt::format("there is no such repository, or the token in {} may not read it",
                                token->source)
                  : "there is no such repository, or it is private; for a private one, " + login);
}

} // namespace tg::http
