#include "core/io/http/remote_file.h"

#include "core/text/text.h"

#include <filesystem>

namespace tg::http {
namespace {

std::string folderOf(const std::string& key) {
    return std::filesystem::path(key).parent_path();
}

class UrlStore final : public Store {
public:
    UrlStore(std::shared_ptr<Client> client, QUrl folder, int64_t blockBytes,
             std::shared_ptr<const Service> service)
        : m_client(std::move(client)), m_service(std::move(service)), m_folder(std::move(folder)),
          m_blockBytes(blockBytes) {}

    StoreKind kind() const override { return StoreKind::Url; }

    std::vector<std::string> keys(Job&) const override {
        fail(ErrorKind::Unsupported, "a folder cannot be listed over HTTP");
    }

    StoredFile open(const std::string& key, Job& job) const override {
        const auto resource = std::make_shared<const Resource>(m_client, urlOf(key), m_service);
        return {unchanged(key, job, [&] { return openRemote(resource, m_blockBytes, job); }), {}};
    }

    std::optional<Bytes> readWhole(const std::string& key, int64_t mostBytes, Job& job) const override {
        const Resource resource(m_client, urlOf(key), m_service);
        const ByteSourcePtr file = unchanged(key, job, [&] { return fetchRemote(resource, mostBytes, job); });
        return file ? std::optional(file->fetch(0, file->size(job), job)) : std::nullopt;
    }

private:
    QUrl urlOf(const std::string& key) const {
        const std::filesystem::path relative = std::filesystem::path(key).lexically_normal();
        // Some servers take a backslash for a slash.
        if (relative.empty() || relative.is_absolute() || *relative.begin() == ".." ||
            key.find("..\\") != std::string::npos || key.find("\\..") != std::string::npos)
            fail(ErrorKind::Damaged, "the name {} leads outside the folder", inQuotes(key));
        const QByteArray encoded = QByteArray::fromStdString(relative.string()).toPercentEncoding("/");
        QUrl url = m_folder;
        url.setPath(m_folder.path(QUrl::FullyEncoded) + QString::fromLatin1(encoded), QUrl::TolerantMode);
        return url;
    }

    /// A chunk that has left the cache is fetched again, and must then be what it was.
    ByteSourcePtr unchanged(const std::string& key, const Job& job,
                            const std::function<RemoteFile()>& get) const {
        return within(inQuotes(key), [&] {
            const RemoteFile file = get();
            if (!file.bytes)
                requireNeighbour(key, job);
            const std::scoped_lock lock(m_mutex);
            if (const auto seen = m_versions.find(key); seen != m_versions.end())
                seen->second.requireSame(file.version);
            else if (std::ssize(m_versions) < limits::parts)
                m_versions.emplace(key, file.version);
            if (file.bytes && std::ssize(m_firstFound) < limits::parts)
                m_firstFound.emplace(folderOf(key), key);
            return file.bytes;
        });
    }

    /// An absent chunk reads as the fill value, and every chunk of a deleted store is absent. So an
    /// absence counts only while the nearest file that was found is still there.
    void requireNeighbour(const std::string& key, const Job& job) const {
        const std::optional<std::string> neighbour = foundNear(key);
        if (!neighbour)
            return;
        const Resource resource(m_client, urlOf(*neighbour), m_service);
        retrying(resource.policy(), job, [&] {
            const auto reply = resource.get("0-0", job);
            if (isMissing(*reply))
                fail(ErrorKind::Changed,
                     "it is gone, and so is {}: they were moved or deleted on the server while open",
                     inQuotes(*neighbour));
            reply->beginning(2); // Reading it to its end keeps the connection.
        });
    }

    std::optional<std::string> foundNear(std::string path) const {
        const std::scoped_lock lock(m_mutex);
        while (!path.empty()) {
            path = folderOf(path);
            if (const auto found = m_firstFound.find(path); found != m_firstFound.end())
                return found->second;
        }
        return std::nullopt;
    }

    std::shared_ptr<Client> m_client;
    std::shared_ptr<const Service> m_service;
    QUrl m_folder;
    int64_t m_blockBytes;
    mutable std::mutex m_mutex;
    mutable std::map<std::string, Version> m_versions;
    mutable std::map<std::string, std::string> m_firstFound; ///< A key for each folder.
};

} // namespace

StorePtr urlStore(std::shared_ptr<Client> client, QUrl folder, int64_t blockBytes,
                  std::shared_ptr<const Service> service) {
    return std::make_shared<UrlStore>(std::move(client), std::move(folder), blockBytes, std::move(service));
}

} // namespace tg::http
