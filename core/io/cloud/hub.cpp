#include "core/io/cloud/hub.h"

#include "core/io/http/credentials.h"
#include "core/io/http/hub_login.h"
#include "core/text/json.h"

#include <QRegularExpression>

namespace tg::cloud {
namespace {

/// A type, an owner and a name. The owners that it refuses are other parts of the site.
constexpr QStringView repositoryPattern =
    uR"(^(?:(models|datasets|spaces)/)?+(?!(?:api|blog|buckets|collections|docs|papers|settings)/)(\w[\w.-]*/\w[\w.-]*))";
/// Only these revisions may have a slash that is not percent-encoded.
constexpr QStringView revisionPattern = uR"((refs/(?:convert/[\w.-]+|pr/\d+)|[^/]+))";

std::string percentDecoded(const QString& text) {
    return QByteArray::fromPercentEncoding(text.toUtf8()).toStdString();
}

HubAddress addressIn(const QRegularExpressionMatch& match, std::string path) {
    HubAddress address{match.hasCaptured(1) ? match.captured(1).toStdString() : "models",
                       match.captured(2).toStdString()};
    if (match.hasCaptured(3))
        address.revision = percentDecoded(match.captured(3));
    address.path = std::move(path);
    return address;
}

/// A mirror may pass on the links of the Hub behind it. The token must not follow them, and only their query
/// says which page comes next.
std::string nextPageOf(const QUrl& url, const std::string& links) {
    static const QRegularExpression next(uR"(<([^>]*)>[^,<]*;\s*rel\s*=\s*"?next\b)"_qs);
    const auto match = next.match(QString::fromStdString(links));
    if (!match.hasMatch())
        return {};
    const QUrl target = url.resolved(QUrl(match.captured(1)));
    QUrl own = http::haveSameOrigin(target, url) ? target.adjusted(QUrl::RemoveUserInfo) : url;
    own.setQuery(target.query(QUrl::FullyEncoded));
    return own.toEncoded().toStdString();
}

/// The parser's own errors would quote the answer, and a server may echo what it was sent.
void readAnswer(const Document& document, const std::function<void(const Json&)>& read) {
    if (!attempt([&] { read(Json::parse(document.text, "the answer")); }))
        fail(ErrorKind::Io, "the server's answer is not one of a Hugging Face Hub; check HF_ENDPOINT");
}

Page treePage(const std::shared_ptr<http::Client>& client, const QUrl& url, bool isFirst, Job& job) {
    const std::optional<Document> document = fetchDocument({client, url}, job);
    if (!document && !isFirst)
        fail(ErrorKind::Io, "the server has lost the rest of the folder's listing (HTTP 404)");
    if (!document)
        return {};
    Page page{.next = nextPageOf(url, document->link)};
    readAnswer(*document, [&](const Json& entries) {
        for (const Json& entry : entries.list()) {
            std::string path(entry.at("path").string());
            if (entry.at("type").string() == "directory")
                page.entries.push_back({path + '/'});
            else
                page.entries.push_back({path, entry.at("size").size(), std::string(entry.textAt("oid"))});
        }
    });
    return page;
}

} // namespace

HubAddress HubAddress::parse(const std::string& address) {
    static const QRegularExpression form(repositoryPattern.toString() + "(?:@" + revisionPattern.toString() +
                                         R"()?(?:/([^?]*))?\z)");
    const auto match = form.match(QString::fromStdString(address.substr(address.find("://") + 3)));
    if (!match.hasMatch())
        fail(ErrorKind::Usage, "a Hub address is hf://owner/model or hf://datasets/owner/name, and then any "
                               "@revision and /path");
    return addressIn(match, match.captured(4).toStdString());
}

std::optional<HubAddress> HubAddress::ofPage(const std::string& link) {
    static const QRegularExpression form(repositoryPattern.toString() + "(?:/(?:tree|blob)/" +
                                         revisionPattern.toString() + R"((?:/(.*))?|/tree/?|/)?\z)");
    const QUrl url(QString::fromStdString(link));
    const QUrl endpoint = http::hubEndpoint();
    const QString path = url.path(QUrl::FullyEncoded);
    QString root = endpoint.path(QUrl::FullyEncoded) + u'/';
    if (!http::haveSameOrigin(url, endpoint) || !path.startsWith(root)) {
        if (!QStringList{"huggingface.co", "www.huggingface.co", "hf.co"}.contains(url.host()))
            return std::nullopt;
        root = u'/';
    }
    const auto match = form.match(path.mid(root.size()));
    if (!match.hasMatch() || !url.userInfo().isEmpty())
        return std::nullopt;
    return addressIn(match, percentDecoded(match.captured(4)));
}

Volume hubVolume(const HubAddress& address, const std::shared_ptr<http::Client>& client, Job& job) {
    const QUrl endpoint = http::hubEndpoint();
    if (!endpoint.isValid())
        fail(ErrorKind::Usage, "HF_ENDPOINT must be an http or https URL, without a user or a query");
    const QUrl api = extended(endpoint, fmt::format("/api/{}/{}/", address.type, address.repository));
    const std::optional<Document> about = fetchDocument(
        {client,
         extended(api, fmt::format("revision/{}?expand=sha&expand=gated", encoded(address.revision)))},
        job);
    if (!about)
        fail(ErrorKind::Io, "there is no such repository or revision (HTTP 404)");
    std::string commit;
    bool isGated = false;
    readAnswer(*about, [&](const Json& facts) {
        commit = facts.at("sha").string();
        if (commit.empty() || commit.find_first_not_of("0123456789abcdef") != std::string::npos)
            facts.failNot("a commit");
        isGated = facts.find("gated") && facts.boolAt("gated").value_or(!facts.at("gated").isNull());
    });
    // Anyone may list a gated repository, and each of its files would then fail by itself.
    if (isGated)
        fetchDocument({client, extended(api, "auth-check")}, job);

    Volume volume{.client = client};
    volume.root = extended(endpoint, fmt::format("/{}{}/resolve/{}/",
                                                 address.type == "models" ? "" : address.type + '/',
                                                 address.repository, commit));
    volume.list = [=](const std::string& folder, Depth depth, const std::string& next, Job& listing) {
        const std::string below = folder.empty() ? "" : '/' + encoded(folder.substr(0, folder.size() - 1));
        const QUrl url =
            next.empty()
                ? extended(api, fmt::format("tree/{}{}?recursive={}", commit, below, depth == Depth::Tree))
                : extended({}, next);
        return treePage(client, url, next.empty(), listing);
    };
    return volume;
}

} // namespace tg::cloud
