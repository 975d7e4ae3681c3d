#include "core/io/cloud/bucket.h"

#include "core/io/cloud/signature.h"
#include "core/text/text.h"

#include <QDateTime>
#include <QRegularExpression>
#include <QXmlStreamReader>

namespace tg::cloud {
namespace {

using Fields = std::map<QString, std::string>;

/// The text of each child of the current element.
Fields fieldsIn(QXmlStreamReader& xml) {
    Fields fields;
    while (xml.readNextStartElement()) {
        std::string& text = fields[xml.name().toString()];
        text = xml.readElementText(QXmlStreamReader::SkipChildElements).toStdString();
    }
    return fields;
}

/// False if the document has another root, or a DTD, whose entities could expand without end.
bool entersRoot(QXmlStreamReader& xml, QStringView name) {
    while (!xml.atEnd() && !xml.isStartElement() && !xml.isDTD())
        xml.readNext();
    return xml.isStartElement() && xml.name() == name;
}

} // namespace

BucketAddress BucketAddress::parse(const std::string& address) {
    static const QRegularExpression name(uR"(^\w[\w.-]{0,254}\z)"_qs);
    const std::string rest = address.substr(address.find("://") + 3);
    const size_t slash = std::min(rest.find('/'), rest.size());
    BucketAddress parts{rest.substr(0, slash), rest.substr(std::min(slash + 1, rest.size()))};
    if (!name.match(QString::fromStdString(parts.bucket)).hasMatch())
        fail(ErrorKind::Usage,
             "the address must begin with a bucket's name; keys and endpoints belong in the environment");
    // It may be a signature, which errors would quote as a part of the file's name.
    if (parts.path.find('?') != std::string::npos)
        fail(ErrorKind::Usage,
             "a bucket's address takes no query; for a name with \"?\" in it, open its folder");
    return parts;
}

Bucket::Bucket(BucketSettings settings, std::string name)
    : m_settings(std::move(settings)), m_name(std::move(name)) {}

Volume Bucket::volume(const std::shared_ptr<http::Client>& client) const {
    Volume volume{.client = client, .service = shared_from_this(), .tagsAreETags = true};
    volume.root = m_settings.urlOf(m_name);
    volume.list = [client, self = shared_from_this(), root = volume.root](
                      const std::string& folder, Depth depth, const std::string& next, Job& job) {
        // XML cannot hold every character that S3 allows in a name.
        const std::string query = fmt::format(
            "?{}{}{}list-type=2&prefix={}", next.empty() ? "" : "continuation-token=" + encoded(next) + '&',
            depth == Depth::Names ? "delimiter=%2F&" : "",
            self->m_settings.isGoogle ? "" : "encoding-type=url&", encoded(folder));
        const QUrl bucket = root.adjusted(QUrl::StripTrailingSlash);
        const std::optional<Document> document = fetchDocument({client, extended(bucket, query), self}, job);
        if (!document)
            throw http::PermanentError("there is no such bucket (HTTP 404)");
        return parseListing(document->text);
    };
    return volume;
}

std::optional<std::string> Bucket::otherRegion() const {
    const std::scoped_lock lock(m_mutex);
    return m_otherRegion;
}

http::Headers Bucket::headersFor(const QUrl& url) const {
    http::Headers headers;
    if (!m_settings.keys.id.empty())
        headers = signedHeaders(url, m_settings.keys, m_settings.region, QDateTime::currentDateTimeUtc());
    else if (!m_settings.bearerToken.empty())
        headers["authorization"] = "Bearer " + m_settings.bearerToken;
    // Otherwise Google inflates an object that is labelled as gzip, and ignores the range.
    if (m_settings.isGoogle && !url.hasQuery())
        headers["accept-encoding"] = "gzip";
    return headers;
}

void Bucket::explainRefusal(http::Reply& reply) const {
    // No text of the answer is quoted: S3 echoes the access key and the session token in it.
    QXmlStreamReader xml(QByteArray::fromStdString(reply.beginning(64 * KiB)));
    Fields error = entersRoot(xml, u"Error") ? fieldsIn(xml) : Fields();
    const std::string& code = error["Code"];
    const int status = reply.status();
    const std::string stated = reply.header("x-amz-bucket-region");
    if (const std::string region = stated.empty() ? error["Region"] : stated;
        !m_settings.isGoogle && status <= 400 && isRegionName(region) && region != m_settings.region) {
        const std::scoped_lock lock(m_mutex);
        m_otherRegion = region;
        throw http::PermanentError("the bucket lies in another region; set AWS_REGION");
    }
    const auto refuseIf = [&](bool holds, const std::string& reason) {
        if (holds)
            throw http::PermanentError(fmt::format("{} (HTTP {})", reason, status));
    };
    const std::string& source = m_settings.source;
    refuseIf(code == "NoSuchBucket", "there is no such bucket");
    refuseIf(code == "InvalidBucketName", "that is not a valid name for a bucket");
    refuseIf(code == "InvalidAccessKeyId", "the server does not know the access key in " + source);
    refuseIf(code == "SignatureDoesNotMatch", "the secret does not belong to the access key in " + source);
    refuseIf(code == "ExpiredToken" || code == "InvalidToken",
             fmt::format("the session token that goes with {} is wrong or has expired", source));
    refuseIf(code == "RequestTimeTooSkewed",
             "this machine's clock is too far from the server's to sign a request");
    refuseIf(code == "InvalidObjectState",
             "the object is archived, and must be restored before it can be read");
    refuseIf(code == "UserProjectMissing", "the bucket makes its readers pay, which is not supported");
    refuseIf(code == "PermanentRedirect" || code == "AuthorizationHeaderMalformed",
             "the bucket lies in another region or at another endpoint; set AWS_REGION");
    refuseIf(status == 401 || status == 403, reasonForDenial());
}

std::string Bucket::reasonForDenial() const {
    if (!m_settings.source.empty())
        return "access is denied to the credentials in " + m_settings.source;
    return fmt::format("access is denied without credentials; set {}",
                       m_settings.isGoogle
                           ? "GS_ACCESS_KEY_ID and GS_SECRET_ACCESS_KEY, or CLOUDSDK_AUTH_ACCESS_TOKEN"
                           : "AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
}

Page parseListing(const std::string& text) {
    QXmlStreamReader xml(QByteArray::fromStdString(text));
    bool isSound = entersRoot(xml, u"ListBucketResult");
    Page page;
    Fields facts;
    while (isSound && xml.readNextStartElement()) {
        const QString name = xml.name().toString();
        if (name == u"Contents") {
            Fields file = fieldsIn(xml);
            const int64_t size = QByteArray::fromStdString(file["Size"]).toLongLong(&isSound);
            isSound = isSound && size >= 0 && !file["Key"].empty();
            page.entries.push_back({file["Key"], size, file["ETag"]});
        } else if (name == u"CommonPrefixes") {
            page.entries.push_back({fieldsIn(xml)["Prefix"]});
        } else {
            facts[name] = xml.readElementText(QXmlStreamReader::SkipChildElements).toStdString();
        }
    }
    if (!isSound || xml.hasError())
        fail(ErrorKind::Io, "the server's answer is not a bucket's listing; the endpoint may be wrong");
    if (facts["IsTruncated"] != "false")
        page.next = facts["NextContinuationToken"];
    if (facts["IsTruncated"] == "true" && page.next.empty())
        fail(ErrorKind::Io,
             "the server lists only a part of the folder, as it does not support ListObjectsV2");
    if (facts["EncodingType"] == "url") {
        for (Entry& entry : page.entries)
            entry.path =
                QByteArray::fromPercentEncoding(QByteArray::fromStdString(entry.path).replace('+', ' '))
                    .toStdString();
    }
    return page;
}

} // namespace tg::cloud
