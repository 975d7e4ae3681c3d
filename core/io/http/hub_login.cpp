#include "core/io/http/hub_login.h"

#include "core/base/limits.h"
#include "core/io/http/credentials.h"
#include "core/io/http/environment.h"
#include "core/text/text.h"

#include <QFile>

namespace tg::http {
namespace {

QUrl publicHub() {
    return {u"https://huggingface.co"_qs};
}

QString tokenPath() {
    const QString cache = pathIn("XDG_CACHE_HOME", u"~/.cache"_qs);
    return pathIn("HF_TOKEN_PATH", pathIn("HF_HOME", cache + "/huggingface") + "/token");
}

} // namespace

QUrl hubEndpoint() {
    const std::string given = variable("HF_ENDPOINT");
    return given.empty() ? publicHub() : endpointUrl(given);
}

bool isOnHub(const QUrl& url) {
    return haveSameOrigin(url, publicHub()) || haveSameOrigin(url, hubEndpoint());
}

std::optional<Token> hubTokenFor(const QUrl& url) {
    if (!isOnHub(url) || isSwitchedOn("HF_HUB_DISABLE_IMPLICIT_TOKEN"))
        return std::nullopt;
    // A login at another endpoint is nothing that huggingface.co should see. Its own tokens begin with "hf_".
    const bool isAtEndpoint = haveSameOrigin(url, hubEndpoint());
    if (const std::string text = variable("HF_TOKEN"); isAtEndpoint ? !text.empty() : text.starts_with("hf_"))
        return Token{text, "HF_TOKEN"};
    if (!isAtEndpoint)
        return std::nullopt;
    if (const std::string text = variable("HUGGING_FACE_HUB_TOKEN"); !text.empty())
        return Token{text, "HUGGING_FACE_HUB_TOKEN"};
    QFile file(tokenPath());
    const QByteArray text = file.open(QIODevice::ReadOnly) ? file.read(64 * KiB).trimmed() : QByteArray();
    if (text.isEmpty())
        return std::nullopt;
    return Token{text.toStdString(), inQuotes(file.fileName().toStdString())};
}

} // namespace tg::http
