#pragma once

#include "core/formats/format.h"
#include "core/formats/hdf5/helper/helper_client.h"

#include <map>
#include <mutex>

namespace tg::hdf5 {

struct File {
    /// As libhdf5 knows it: its key below a made-up folder, from which no other name is served.
    std::string name;
    ByteSourcePtr bytes;
    CacheOwner cacheOwner;
};

/// The file that was opened, those that it leads to, and libhdf5 to read them. Any thread may use it.
class Files {
public:
    Files(const Input& input, Job& job);

    const File& root() const { return *m_root; }
    /// Of the root, by its superblock.
    int64_t statedSize() const { return m_statedSize; }
    /// The root has a writer that allows readers, or was left open by one.
    bool isSwmr() const { return m_isSwmr; }
    /// An HDF5 file, under any name that libhdf5 may have for it.
    const File& named(const std::string& name, Job& job) const;
    /// Any file, by a name relative to `beside`.
    ByteSourcePtr neighbour(const File& beside, const std::string& name, Job& job) const;

    /// Where a name of libhdf5's leads on disk, even outside the folder. Nothing for a zip or a server.
    std::optional<std::string> diskPathOf(const std::string& name) const;
    wire::Reply ask(wire::Request request, Job& job) const;

private:
    ByteSourcePtr open(const std::string& name, Job& job) const;
    std::string keyOf(const std::string& name, Job& job) const;
    /// The key of a folder that has no link in its path. Nothing if it is out of bounds.
    std::optional<std::string> keyOfRealFolder(const std::string& real, Job& job) const;
    bool isAbsentFromDisk(const std::string& name) const;
    wire::Answer answer(const wire::Reply& question, Job& job) const;

    HelperClient m_client;
    StorePtr m_store;
    std::string m_folder;
    const File* m_root = nullptr;
    int64_t m_statedSize = 0;
    bool m_isSwmr = false;
    mutable std::mutex m_mutex;
    mutable std::map<std::string, File> m_files;
};

using FilesPtr = std::shared_ptr<const Files>;

wire::Request requestTo(wire::Request::Task task, const wire::ObjectAddress& place);
Attributes toAttributes(const google::protobuf::RepeatedPtrField<wire::Fact>& facts);

/// For as long as `files` lives, export spares each file that its root names, in a link, as storage or
/// as a virtual source, and each file that those name in turn.
void protectLinkedFiles(const FilesPtr& files);

} // namespace tg::hdf5
