#pragma once

#include "core/os/file.h"

namespace tg::os {

/// A file without a name, so that not even a killed process leaves it behind. On a file system that
/// has no such files it gets a hidden name, which goes when this does.
class NewFile {
public:
    enum class Readers { Owner, AsUmaskAllows };

    NewFile(std::string folder, Readers readers);
    ~NewFile();
    NewFile(const NewFile&) = delete;
    NewFile& operator=(const NewFile&) = delete;

    explicit operator bool() const { return static_cast<bool>(m_file); }
    /// Opens the file for as long as this lives.
    std::string path() const;

    bool write(int64_t offset, std::string_view bytes) const;
    bool sync() const;
    /// In one step, and in place of any file that has it. `target` lies in the same folder.
    bool takeName(const std::string& target);

private:
    std::string m_folder;
    Descriptor m_file;
    std::string m_hiddenPath;
};

/// Gives the file at `path` the owner, group, permissions and access list of the one at `model`, as far
/// as this user and the file system allow.
void copyAccess(const std::string& model, const std::string& path);

/// Waits until the disk has the names in it.
bool syncFolder(const std::string& path);

bool mayWrite(const std::string& path);

/// Locks a folder until the descriptor is closed, or the process dies. Nothing only if another holds it.
std::optional<Descriptor> lockFolder(const std::string& path);

} // namespace tg::os
