#include "core/formats/zarr/array_watch.h"

#include "core/io/stores/remote_folder.h"
#include "core/text/text.h"

namespace tg::zarr {

ArrayWatch::ArrayWatch(StorePtr store, const Node& array)
    : m_store(std::move(store)), m_metadataKey(array.key),
      m_metadataPath(m_store->pathOnDisk(array.consolidatedKey.empty() ? array.key : array.consolidatedKey)) {
    if (m_metadataPath)
        m_metadata = os::statusOf(*m_metadataPath);
}

void ArrayWatch::requireSameArray() const {
    if (!m_metadataPath)
        return;
    const std::optional<os::FileStatus> now = os::statusOf(*m_metadataPath);
    if (!now || !m_metadata)
        fail(ErrorKind::Changed, "the array was moved or deleted while it was open");
    if (now->identity != m_metadata->identity || now->written != m_metadata->written)
        fail(ErrorKind::Changed,
             "the array was replaced or changed on disk while it was open; open it again");
}

void ArrayWatch::requireNeverWritten(const std::vector<std::string>& keys, Job& job) const {
    if (m_store->isRemote())
        requireOnServer(job);
    if (const RemoteFolder* folder = remoteFolderOf(*m_store)) {
        for (const std::string& key : keys)
            folder->requireNeverWritten(key, job);
    }
    if (!m_metadataPath)
        return;
    requireSameArray();
    for (const std::string& key : keys)
        requireUntouchedFolder(key);
}

/// Consolidated metadata outlives a deleted array. Once is enough, since the store then checks each
/// absence against a file that it has found in the array's folder.
void ArrayWatch::requireOnServer(Job& job) const {
    if (!*m_isSeenOnServer && !m_store->readWhole(m_metadataKey, limits::headerBytes, job))
        fail(ErrorKind::Changed, "a chunk is missing and so is {}: the array may have been moved or deleted",
             inQuotes(m_metadataKey));
    *m_isSeenOnServer = true;
}

/// Deleting a file, or a folder on the way to it, dates the nearest folder that is left.
void ArrayWatch::requireUntouchedFolder(const std::string& key) const {
    os::FileStatus nearest;
    for (std::string folder = key; !nearest.isFolder && !folder.empty();) {
        folder.pop_back();
        folder = folderOf(folder);
        nearest = os::statusOf(*m_store->pathOnDisk(folder + ".")).value_or(os::FileStatus{});
    }
    // A date in the future says nothing.
    if (nearest.written > m_opened && nearest.written <= std::chrono::system_clock::now())
        fail(ErrorKind::Changed,
             "{} is missing, and may have been deleted: its folder changed while the array was open; open it "
             "again",
             inQuotes(key));
}

} // namespace tg::zarr
