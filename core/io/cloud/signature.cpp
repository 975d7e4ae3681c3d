#include "core/io/cloud/signature.h"

#include <QDateTime>
#include <QMessageAuthenticationCode>
#include <fmt/format.h>

namespace tg::cloud {
namespace {

std::string hexSha256(const std::string& text) {
    return QCryptographicHash::hash(QByteArrayView(text), QCryptographicHash::Sha256).toHex().toStdString();
}

std::string canonical(const QString& part, const char* kept = "") {
    return QByteArray::fromPercentEncoding(part.toLatin1()).toPercentEncoding(kept).toStdString();
}

std::string canonicalQuery(const QUrl& url) {
    std::multimap<std::string, std::string> sorted;
    for (const QString& item : url.query(QUrl::FullyEncoded).split(u'&', Qt::SkipEmptyParts))
        sorted.emplace(canonical(item.section(u'=', 0, 0)), canonical(item.section(u'=', 1)));
    std::string query;
    for (const auto& [name, value] : sorted)
        query += fmt::format("{}{}={}", query.empty() ? "" : "&", name, value);
    return query;
}

} // namespace

http::Headers signedHeaders(const QUrl& url, const AccessKeys& keys, const std::string& region,
                            const QDateTime& now) {
    const std::string time = now.toUTC().toString(u"yyyyMMdd'T'HHmmss'Z'").toStdString();
    const std::string noBody = hexSha256("");
    QUrl server = url.adjusted(QUrl::RemoveUserInfo);
    if (server.port() == (url.scheme() == u"https" ? 443 : 80))
        server.setPort(-1);
    http::Headers headers;
    headers["host"] = server.authority(QUrl::FullyEncoded).toStdString();
    headers["x-amz-content-sha256"] = noBody;
    headers["x-amz-date"] = time;
    if (!keys.sessionToken.empty())
        headers["x-amz-security-token"] = keys.sessionToken;

    std::string lines;
    std::string names;
    for (const auto& [name, value] : headers) {
        lines += fmt::format("{}:{}\n", name, value);
        names += (names.empty() ? "" : ";") + name;
    }
    const std::string request =
        fmt::format("GET\n{}\n{}\n{}\n{}\n{}", canonical(url.path(QUrl::FullyEncoded), "/"),
                    canonicalQuery(url), lines, names, noBody);
    const std::string day = time.substr(0, 8);
    const std::string scope = fmt::format("{}/{}/s3/aws4_request", day, region);
    const std::string statement =
        fmt::format("AWS4-HMAC-SHA256\n{}\n{}\n{}", time, scope, hexSha256(request));
    // Each part of the scope derives a key from the last, and the final key signs.
    QByteArray code = QByteArray::fromStdString("AWS4" + keys.secret);
    for (const std::string_view part :
         std::initializer_list<std::string_view>{day, region, "s3", "aws4_request", statement})
        code = QMessageAuthenticationCode::hash(QByteArrayView(part).toByteArray(), code,
                                                QCryptographicHash::Sha256);
    headers["authorization"] =
        fmt::format("AWS4-HMAC-SHA256 Credential={}/{}, SignedHeaders={}, Signature={}", keys.id, scope,
                    names, code.toHex().toStdString());
    return headers;
}

} // namespace tg::cloud
