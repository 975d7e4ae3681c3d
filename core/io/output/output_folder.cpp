#include "core/io/output/output_folder.h"

#include "core/base/error.h"
#include "core/os/new_file.h"
#include "core/text/text.h"

#include <algorithm>
#include <fstream>

namespace tg {
namespace {

namespace fs = std::filesystem;

constexpr const char* draftName = ".tensorglass-partial";

/// A long name leaves no room to add to it.
std::string draftNameFor(const std::string& name) {
    constexpr size_t longest = 200;
    return "." + (name.size() <= longest ? name : std::to_string(std::hash<std::string>()(name))) + draftName;
}

} // namespace

OutputFolder::OutputFolder(std::string path) : m_path(std::move(path)) {
    std::error_code error;
    m_target = fs::absolute(m_path, error);
    require(error);
    while (m_target.has_relative_path() && (!m_target.has_filename() || m_target.filename() == "."))
        m_target = m_target.parent_path();
    m_isNew = !fs::exists(m_target, error);
    require(error);
    // A folder that exists may be a mount point, or lie in one that cannot be written.
    m_draft = m_isNew ? m_target.parent_path() / draftNameFor(m_target.filename()) : m_target / draftName;

    // Emptying the draft must not follow a link.
    if (const auto found = fs::symlink_status(m_draft, error);
        fs::exists(found) && !fs::is_directory(found)) {
        fs::remove(m_draft, error);
        require(error);
    }
    fs::create_directories(m_draft, error);
    require(error);
    m_lock = lockDraft();
    for (const std::string& abandoned : namesIn(m_draft)) {
        fs::remove_all(m_draft / abandoned, error);
        require(error);
    }
}

OutputFolder::~OutputFolder() {
    capture([&] { fs::remove_all(m_draft); });
}

std::vector<std::string> OutputFolder::oldNames() const {
    std::vector<std::string> names = m_isNew ? std::vector<std::string>() : namesIn(m_target);
    std::erase(names, draftName);
    return names;
}

void OutputFolder::write(const std::string& name, std::string_view contents) const {
    const std::filesystem::path path = pathOf(name);
    std::error_code error;
    create_directories(path.parent_path(), error);
    require(error);
    std::ofstream file(path, std::ios::binary);
    file.write(contents.data(), std::ssize(contents));
    file.close();
    if (!file)
        require({errno != 0 ? errno : EIO, std::generic_category()});
}

void OutputFolder::commit() {
    std::error_code error;
    if (m_isNew) {
        fs::rename(m_draft, m_target, error);
        return require(error);
    }
    const std::vector<std::string> names = namesIn(m_draft);
    for (const std::string& name : names) {
        if (fs::is_regular_file(m_target / name, error) && fs::is_regular_file(m_draft / name, error))
            os::copyAccess(m_target / name, m_draft / name);
        fs::remove(m_target / name, error);
        require(error);
    }
    for (auto name = names.rbegin(); name != names.rend(); ++name) {
        fs::rename(m_draft / *name, m_target / *name, error);
        require(error);
    }
}

os::Descriptor OutputFolder::lockDraft() const {
    std::optional<os::Descriptor> lock = os::lockFolder(m_draft);
    if (!lock)
        fail(ErrorKind::Io, "cannot write {}: another export is writing there", inQuotes(m_path));
    return std::move(*lock);
}

std::vector<std::string> OutputFolder::namesIn(const fs::path& folder) const {
    std::vector<std::string> names;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != end(entry); entry.increment(error))
        names.push_back(entry->path().filename());
    require(error);
    std::ranges::sort(names);
    return names;
}

void OutputFolder::require(const std::error_code& error) const {
    if (error)
        fail(ErrorKind::Io, "cannot write {}: {}", inQuotes(m_path), error.message());
}

} // namespace tg
