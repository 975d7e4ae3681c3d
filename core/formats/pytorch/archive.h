#pragma once

#include "core/formats/format.h"
#include "core/formats/pytorch/tensors/storages.h"
#include "core/source/listed_source.h"

#include <unordered_map>

namespace tg::pytorch {

/// The members of one of PyTorch's zips, or of a folder unpacked from one. It knows which of them have
/// been accounted for, so that none is dropped in silence. Names lack the archive's own folder.
class Archive {
public:
    /// `keys` are those of `input.store` in `folder`.
    Archive(const Input& input, std::string folder, const std::vector<std::string>& keys, Job& job);

    bool has(const std::string& name) const { return m_members.contains(name); }
    /// Those not yet accounted for.
    std::vector<std::string> namesLeft() const;
    /// For a member that holds no values, such as code.
    void passOver(const std::string& name);
    /// Null bytes if there is no such member. It is not accounted for by this.
    StoredFile peekAt(const std::string& name) const;

    /// A member that describes tensors, verified. The storages that follow are taken to be packed alike.
    StoredFile takeHeader(const std::string& name);
    /// Finds each storage in the first of `folders` that has it. It lasts as long as the archive.
    Storages storagesIn(const std::vector<std::string>& folders);
    Listing listPickle(const std::string& name, const std::vector<std::string>& folders);
    /// A member that is a file of its own. Nothing if it is of no format that we know.
    std::optional<Listing> listFile(const std::string& name);

private:
    struct Member {
        bool isTaken = false;
        ByteSourcePtr storage;
    };
    using Members = std::unordered_map<std::string, Member>;

    StoredFile take(const std::string& name);
    Members::iterator memberOf(const std::string& key, const std::vector<std::string>& folders);

    StorePtr m_store;
    std::string m_folder;
    int m_depth;
    Job& m_job;
    std::vector<std::string> m_names;
    Members m_members;
    Encoding m_encoding = Encoding::LittleEndian;
    Checksum m_checksum = Checksum::Compare;
    ReadHints m_hints;
    std::string m_codec;
};

/// What marks an archive of torch.export: since PyTorch 2.8, and before.
inline const std::string exportMarker = "archive_format";
inline const std::string oldExportMarker = "serialized_exported_program.json";

/// The weights, constants and sample inputs of each program. If there are several, each is a group.
Listing listExported(Archive& archive, Job& job);

} // namespace tg::pytorch
