#include "tests/support/cloud/cloud_mocks.h"

#include <QProcessEnvironment>
#include <QRegularExpression>
#include <QUrlQuery>
#include <fmt/core.h>

#include <filesystem>
#include <set>

namespace tg::test {
namespace {

std::string tagOf(const std::string& contents) {
    return fmt::format("{:x}", std::hash<std::string>()(contents));
}

QUrl urlOf(const MirrorRequest& request) {
    return QUrl::fromEncoded(QByteArray::fromStdString(request.target));
}

std::string parameter(const MirrorRequest& request, const char* name) {
    return QUrlQuery(urlOf(request)).queryItemValue(name, QUrl::FullyDecoded).toStdString();
}

std::string rangeOf(const MirrorRequest& request) {
    return request.last ? fmt::format("{}-{}", request.from, *request.last) : "any";
}

/// A folder's name ends in "/".
std::vector<std::string> namesBelow(const Files& files, const std::string& prefix, bool isDeep) {
    std::set<std::string> names;
    for (const auto& [key, contents] : files) {
        const size_t slash = isDeep ? key.npos : key.find('/', prefix.size());
        if (key.starts_with(prefix))
            names.insert(key.substr(0, slash == key.npos ? slash : slash + 1));
    }
    return {names.begin(), names.end()};
}

} // namespace

Files filesIn(const std::string& folder, const std::string& prefix) {
    Files files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (entry.is_regular_file())
            files[prefix + entry.path().lexically_relative(folder).string()] = readFile(entry.path());
    }
    return files;
}

CloudEnvironment::CloudEnvironment(const std::string& endpoint) {
    const QRegularExpression ours("^(AWS_|HF_|HUGGING_FACE_|GS_|CLOUDSDK_|TENSORGLASS_TOKEN|XDG_CACHE_HOME)");
    for (const QString& name : QProcessEnvironment::systemEnvironment().keys().filter(ours))
        set(name.toStdString(), "");
    set("HOME", home.path());
    for (const char* name : {"HF_ENDPOINT", "AWS_ENDPOINT_URL", "STORAGE_EMULATOR_HOST"})
        set(name, endpoint);
}

CloudEnvironment::~CloudEnvironment() {
    for (const auto& [name, value] : m_before)
        value ? qputenv(name.c_str(), value->c_str()) : qunsetenv(name.c_str());
}

void CloudEnvironment::set(const std::string& name, const std::string& value) {
    m_before.try_emplace(name, qEnvironmentVariableIsSet(name.c_str())
                                   ? std::optional(qgetenv(name.c_str()).toStdString())
                                   : std::nullopt);
    value.empty() ? qunsetenv(name.c_str()) : qputenv(name.c_str(), value.c_str());
}

void MockService::setFiles(Files files) {
    const std::scoped_lock lock(m_mutex);
    m_files = std::move(files);
}

void MockService::setFault(Fault fault) {
    const std::scoped_lock lock(m_mutex);
    m_fault = std::move(fault);
}

int64_t countOf(const Mirror& mirror, const std::string& part) {
    return std::ranges::count_if(mirror.requests(), [&](const MirrorRequest& request) {
        return request.target.find(part) != std::string::npos;
    });
}

MockHub::MockHub()
    : storage([this](const MirrorRequest& request, size_t) {
          const std::scoped_lock lock(m_mutex);
          const std::string range = parameter(request, "range");
          return range == "any" || range == rangeOf(request)
                     ? MirrorReply{m_files.at(parameter(request, "key")), 200, "ETag: \"not the oid\"\r\n"}
                     : MirrorReply{"Auth failed: invalid range", 403};
      }),
      server([this](const MirrorRequest& request, size_t) { return answer(request); }) {}

MirrorReply MockHub::answer(const MirrorRequest& request) {
    const std::scoped_lock lock(m_mutex);
    if (const auto faulty = m_fault ? m_fault(request) : std::nullopt)
        return *faulty;
    const std::string path = urlOf(request).path().toStdString();
    if (path.find("/revision/") != path.npos)
        return {fmt::format(R"({{"sha": "{}", "gated": false}})", commit)};
    const size_t pinned = path.find(commit);
    const std::string key = pinned == path.npos ? "" : path.substr(std::min(path.size(), pinned + 41));
    const std::vector<std::string> names =
        namesBelow(m_files, key.empty() ? "" : key + '/', parameter(request, "recursive") == "true");
    if (pinned == path.npos || (path.starts_with("/api/") ? names.empty() : !m_files.contains(key)))
        return {"Entry not found", 404, "X-Error-Code: EntryNotFound\r\n"};
    if (!path.starts_with("/api/") && m_files[key].size() <= 1024)
        return {m_files[key]};
    if (!path.starts_with("/api/"))
        return {"Found", 302,
                fmt::format("Location: {}/blob?range={}&key={}\r\n", storage.url(), rangeOf(request),
                            QByteArray::fromStdString(key).toPercentEncoding().toStdString())};

    const size_t first = QByteArray::fromStdString(parameter(request, "cursor")).toULongLong();
    MirrorReply reply{"["};
    for (size_t i = first; i < std::min(names.size(), first + pageSize); ++i) {
        const std::string& name = names[i];
        reply.body += i > first ? "," : "";
        reply.body += name.ends_with('/')
                          ? fmt::format(R"({{"type": "directory", "size": 0, "path": "{}"}})",
                                        name.substr(0, name.size() - 1))
                          : fmt::format(R"({{"type": "file", "oid": "{}", "size": {}, "path": "{}"}})",
                                        tagOf(m_files[name]), m_files[name].size(), name);
    }
    reply.body += "]";
    // As from a mirror, the link leads to another server.
    if (first + pageSize < names.size())
        reply.headers = fmt::format("Link: <{}/tree?recursive={}&cursor={}>; rel=\"next\"\r\n", storage.url(),
                                    parameter(request, "recursive"), first + pageSize);
    return reply;
}

MockBucket::MockBucket() : server([this](const MirrorRequest& request, size_t) { return answer(request); }) {}

MirrorReply MockBucket::answer(const MirrorRequest& request) {
    const std::scoped_lock lock(m_mutex);
    if (const auto faulty = m_fault ? m_fault(request) : std::nullopt)
        return *faulty;
    if (parameter(request, "list-type") != "2") {
        const auto file = m_files.find(urlOf(request).path().section(u'/', 2).toStdString());
        return file != m_files.end()
                   ? MirrorReply{file->second, 200, fmt::format("ETag: \"{}\"\r\n", tagOf(file->second))}
                   : MirrorReply{"<Error><Code>NoSuchKey</Code></Error>", 404};
    }
    const bool isEncoded = parameter(request, "encoding-type") == "url";
    const bool isDeep = parameter(request, "delimiter").empty();
    std::vector<std::string> names = namesBelow(m_files, parameter(request, "prefix"), isDeep);
    names.erase(names.begin(), std::ranges::upper_bound(names, parameter(request, "continuation-token")));
    const bool isTruncated = names.size() > pageSize;
    names.resize(std::min<size_t>(names.size(), pageSize));
    const auto escaped = [](const std::string& text) {
        return QString::fromStdString(text).toHtmlEscaped().toStdString();
    };
    std::string xml =
        fmt::format(R"(<?xml version="1.0"?><ListBucketResult xmlns="urn:s3"><IsTruncated>{}</IsTruncated>)",
                    isTruncated);
    for (const std::string& name : names) {
        const std::string text =
            isEncoded
                ? QByteArray::fromStdString(name).toPercentEncoding("/ ").replace(' ', '+').toStdString()
                : escaped(name);
        xml += !isDeep && name.ends_with('/')
                   ? fmt::format("<CommonPrefixes><Prefix>{}</Prefix></CommonPrefixes>", text)
                   : fmt::format("<Contents><Key>{}</Key><ETag>&quot;{}&quot;</ETag><Size>{}</Size>"
                                 "<Owner><ID>1</ID></Owner></Contents>",
                                 text, tagOf(m_files[name]), m_files[name].size());
    }
    if (isTruncated)
        xml += fmt::format("<NextContinuationToken>{}</NextContinuationToken>", escaped(names.back()));
    return {xml + (isEncoded ? "<EncodingType>url</EncodingType>" : "") + "</ListBucketResult>"};
}

} // namespace tg::test
