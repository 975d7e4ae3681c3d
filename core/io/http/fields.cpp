#include "core/io/http/fields.h"

#include "core/base/limits.h"
#include "core/text/text.h"

#include <QDateTime>
#include <QRegularExpression>

namespace tg::http {
namespace {

QString lowered(const Reply& reply, const std::string& name) {
    return QString::fromStdString(reply.header(name)).toLower();
}

QDateTime dateIn(const Reply& reply, const std::string& name) {
    return QDateTime::fromString(QString::fromStdString(reply.header(name)).replace(u"GMT"_qs, u"+0000"_qs),
                                 Qt::RFC2822Date);
}

} // namespace

ContentRange contentRangeOf(const Reply& reply) {
    static const QRegularExpression form(uR"(^bytes (\d{1,18})-(\d{1,18})/(?:(\d{1,18})|\*)$)"_qs,
                                         QRegularExpression::CaseInsensitiveOption);
    const std::string text = reply.header("content-range");
    const auto match = form.match(QString::fromStdString(text));
    ContentRange range{match.captured(1).toLongLong()};
    range.length = match.captured(2).toLongLong() - range.first + 1;
    if (!match.captured(3).isEmpty())
        range.fileSize = match.captured(3).toLongLong();
    if (!match.hasMatch() || range.length < 1 ||
        range.first + range.length > range.fileSize.value_or(INT64_MAX))
        throw PermanentError(
            fmt::format("the server sent a part with the invalid Content-Range {}", inQuotes(text)));
    if (reply.contentLength().value_or(range.length) != range.length)
        throw PermanentError(fmt::format("the server sent {} bytes for the Content-Range {}",
                                         *reply.contentLength(), inQuotes(text)));
    return range;
}

std::string contentCodingOf(const Reply& reply) {
    QStringList codings = lowered(reply, "content-encoding").remove(u' ').split(u',', Qt::SkipEmptyParts);
    // S3 leaves "aws-chunked" on some objects, where it tells how they were uploaded.
    codings.removeIf([](const QString& coding) { return coding == u"identity" || coding == u"aws-chunked"; });
    return codings.join(u", ").toStdString();
}

std::chrono::seconds retryAfterOf(const Reply& reply) {
    // As in `"api";r=0;t=55`: what remains of a quota, and the seconds until it is renewed, rounded down.
    static const QRegularExpression quota(uR"(;\s*r\s*=\s*(\d+)\s*;\s*t\s*=\s*(\d{1,9}))"_qs);
    std::optional<std::pair<qint64, qint64>> scarcest;
    for (const QRegularExpressionMatch& match : quota.globalMatch(lowered(reply, "ratelimit"))) {
        const std::pair one(-match.captured(1).toLongLong(), match.captured(2).toLongLong());
        scarcest = std::max(scarcest.value_or(one), one);
    }
    if (scarcest && reply.status() == 429)
        return std::chrono::seconds(std::min<qint64>(scarcest->second + 1, 600));
    qint64 seconds = lowered(reply, "retry-after").toLongLong();
    if (const QDateTime then = dateIn(reply, "retry-after"); then.isValid()) {
        const QDateTime sent = dateIn(reply, "date"); // The server's clock may differ from ours.
        seconds = (sent.isValid() ? sent : QDateTime::currentDateTimeUtc()).secsTo(then);
    }
    return std::chrono::seconds(std::clamp<qint64>(seconds, 0, 30));
}

bool isLabelledAsPage(const Reply& reply) {
    return lowered(reply, "content-type").startsWith(u"text/html");
}

bool isPage(const Reply& reply, std::string_view head) {
    // The values of a raw chunk may be the text of pages.
    if (lowered(reply, "content-type").contains(u"octet-stream"))
        return false;
    static const QRegularExpression opening(uR"(^(\xef\xbb\xbf)?\s*<(!doctype html|html|head|body|!--))"_qs,
                                            QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression markup(uR"(^(\xef\xbb\xbf)?\s*<[a-zA-Z?][^\x00-\x08\x0e-\x1f]{8,}$)"_qs);
    const QString text = QString::fromLatin1(QByteArrayView(head.substr(0, KiB)));
    return opening.match(text).hasMatch() || (isLabelledAsPage(reply) && markup.match(text).hasMatch());
}

Version Version::of(const Reply& reply, int64_t size) {
    // A cache on the way may weaken the tag of some answers and not of others.
    const std::string tag = reply.header("etag");
    return {size, tag.starts_with("W/") ? tag.substr(2) : tag, reply.header("last-modified")};
}

void Version::requireSame(const Version& later) const {
    const auto require = [](bool holds, std::string_view change) {
        if (!holds)
            fail(ErrorKind::Changed, "the file changed on the server while it was open ({}); open it again",
                 change);
    };
    require(size.has_value() == later.size.has_value(), size ? "it is gone" : "it was not there before");
    require(size == later.size, fmt::format("from {} to {} bytes", size.value_or(0), later.size.value_or(0)));
    if (isListed) {
        const auto bare = [](const std::string& tag) {
            return QByteArray::fromStdString(tag).replace('"', "");
        };
        return require(entityTag.empty() || later.entityTag.empty() ||
                           bare(entityTag) == bare(later.entityTag),
                       "it has another ETag");
    }
    require(entityTag == later.entityTag, "it has another ETag");
    require(lastModified == later.lastModified, "it has another Last-Modified date");
}

} // namespace tg::http
