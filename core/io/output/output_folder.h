#pragma once

#include "core/os/file.h"

#include <filesystem>
#include <vector>

namespace tg {

/// Files that appear in a folder together, on `commit`. Until then they lie in a hidden folder, which a
/// failure removes. If the process is killed, the next attempt does.
class OutputFolder {
public:
    /// The folder need not exist. Throws while another is being written there.
    explicit OutputFolder(std::string path);
    ~OutputFolder();
    OutputFolder(const OutputFolder&) = delete;
    OutputFolder& operator=(const OutputFolder&) = delete;

    /// What the folder holds already, in order.
    std::vector<std::string> oldNames() const;
    /// Where to write what is to be called `name`.
    std::string pathOf(const std::string& name) const { return m_draft / name; }

    /// Writes a whole file, and the folders that lead to it. An OutputFile would wait for the disk after each
    /// of many thousands. Several threads may call it.
    void write(const std::string& name, std::string_view contents) const;

    /// A new folder appears in one step. In one that exists, every file that is replaced goes before a new
    /// one comes, so the two never mix. The first name goes first and comes last: with it, the set is whole.
    void commit();

private:
    os::Descriptor lockDraft() const;
    std::vector<std::string> namesIn(const std::filesystem::path& folder) const;
    void require(const std::error_code& error) const;

    std::string m_path;
    std::filesystem::path m_target;
    bool m_isNew = false;
    std::filesystem::path m_draft;
    os::Descriptor m_lock;
};

} // namespace tg
