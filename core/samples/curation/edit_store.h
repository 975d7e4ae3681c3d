#pragma once

#include "core/samples/curation/edit_file.h"

// Where the files of edits lie, and how they are read and replaced.
namespace tg {

/// If set, it names the folder that has them, in place of the one under XDG_DATA_HOME.
inline constexpr const char* editsFolderVariable = "TENSORGLASS_EDITS";

class EditStore {
public:
    /// It follows links, so that every path to a source leads to one file.
    explicit EditStore(const Location& source);

    const std::string& path() const { return m_path; }
    /// Nothing if there is no file.
    std::optional<std::string> read() const;
    /// In one step, and durably. It does nothing and gives false if the file is no longer `expected`.
    bool replace(const std::optional<std::string>& expected, const std::string& text) const;

    /// The file for the source as it is now.
    EditFile fileOf(std::vector<SavedSet> sets) const;

    struct LeftBehind {
        std::string path;
        EditFile file;
    };
    /// That of a source of the same name and mtime which has gone, if there is just one such. If there is
    /// none, the one that was retired here: what seemed a move may have been a copy of a disk that was away.
    std::optional<LeftBehind> leftBehind() const;
    /// Sets aside a file that was left behind, once its edits are in another.
    static void retire(const std::string& path);
    /// Whether the source has gone, and its edits have followed it.
    bool isRetired() const;

private:
    int64_t modified() const;

    bool m_isLocal;
    std::string m_source;
    /// The source's last known mtime, as it may be moved while it is open.
    mutable int64_t m_modified = 0;
    /// How the file's name begins.
    std::string m_stem;
    std::string m_path;
};

} // namespace tg
