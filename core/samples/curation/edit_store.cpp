#include "core/samples/curation/edit_store.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/io/bytes/file_source.h"
#include "core/os/new_file.h"
#include "core/text/text.h"

#include <QStandardPaths>
#include <xxhash.h>

#include <filesystem>
#include <thread>

namespace tg {
namespace {

constexpr int64_t largestEditFile = GiB;
constexpr const char* retiredEnding = ".moved";

std::filesystem::path editsFolder() {
    if (!qEnvironmentVariableIsEmpty(editsFolderVariable))
        return std::filesystem::absolute(qgetenv(editsFolderVariable).toStdString());
    return QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation).toStdString() +
           "/tensorglass/edits";
}

std::string usualFormOf(const Location& source) {
    std::error_code error;
    const std::string real =
        source.isPath() ? std::filesystem::weakly_canonical(source.stored(), error).string() : "";
    std::string text = real.empty() ? source.stored() : real;
    while (text.size() > 1 && text.ends_with('/'))
        text.pop_back();
    return text;
}

std::optional<std::string> editTextAt(const std::string& path) {
    const os::Descriptor file = os::openToRead(path);
    if (!file && (errno == ENOENT || errno == ENOTDIR))
        return std::nullopt;
    const std::optional<os::FileStatus> status = file ? os::statusOf(file.number()) : std::nullopt;
    if (!status || !status->isRegular)
        fail(ErrorKind::Io, "cannot read it: {}", status ? "it is not a regular file" : systemReason(errno));
    if (status->size > largestEditFile)
        fail(ErrorKind::OverLimit, "it is larger than the limit of {}", formatBytes(largestEditFile));
    std::string text(status->size, '\0');
    for (int64_t done = 0; done < status->size;) {
        const int64_t got =
            os::readAt(file.number(), done, std::as_writable_bytes(std::span(text).subspan(done)));
        if (got <= 0)
            fail(ErrorKind::Io, "cannot read it: {}", got < 0 ? systemReason(errno) : "it has shrunk");
        done += got;
    }
    return text;
}

void requireWritten(bool succeeded) {
    if (!succeeded)
        fail(ErrorKind::Io, "cannot write it: {}", systemReason(errno));
}

/// Those that it makes are for their owner alone.
void makePrivateFolders(const std::filesystem::path& folder) {
    std::error_code error;
    if (is_directory(folder, error) || !folder.has_relative_path())
        return;
    makePrivateFolders(folder.parent_path());
    if (create_directory(folder, error))
        permissions(folder, std::filesystem::perms::owner_all, error);
    if (error)
        fail(ErrorKind::Io, "cannot make the folder {}: {}", inQuotes(folder.string()),
             systemReason(error.value()));
    requireWritten(os::syncFolder(folder.parent_path()));
}

os::Descriptor awaitFolderLock(const std::string& folder) {
    constexpr int tries = 500;
    for (int tried = 0; tried < tries; ++tried) {
        if (std::optional<os::Descriptor> lock = os::lockFolder(folder))
            return std::move(*lock);
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    fail(ErrorKind::Io, "another process keeps its folder locked");
}

} // namespace

EditStore::EditStore(const Location& source) : m_isLocal(source.isPath()), m_source(usualFormOf(source)) {
    constexpr size_t longestStem = 60;
    m_stem = m_source.substr(m_source.rfind('/') + 1, longestStem) + '-';
    for (char& c : m_stem) {
        const bool isPlain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
                             ((c == '.' || c == '-') && &c != m_stem.data());
        c = isPlain ? c : '_';
    }
    m_path =
        editsFolder() / fmt::format("{}{:016x}.json", m_stem, XXH3_64bits(m_source.data(), m_source.size()));
    modified();
}

std::optional<std::string> EditStore::read() const {
    return editTextAt(m_path);
}

bool EditStore::replace(const std::optional<std::string>& expected, const std::string& text) const {
    if (std::ssize(text) > largestEditFile)
        fail(ErrorKind::OverLimit, "it would be larger than the limit of {}", formatBytes(largestEditFile));
    const std::filesystem::path folder = std::filesystem::path(m_path).parent_path();
    makePrivateFolders(folder);
    os::NewFile draft(folder, os::NewFile::Readers::Owner);
    requireWritten(draft && draft.write(0, text) && draft.sync());
    const os::Descriptor lock = awaitFolderLock(folder);
    if (read() != expected)
        return false;
    requireWritten(draft.takeName(m_path) && os::syncFolder(folder));
    return true;
}

int64_t EditStore::modified() const {
    const std::optional<os::FileStatus> status = m_isLocal ? os::statusOf(m_source) : std::nullopt;
    if (status)
        m_modified = status->written.time_since_epoch() / std::chrono::microseconds(1);
    return m_modified;
}

EditFile EditStore::fileOf(std::vector<SavedSet> sets) const {
    return {m_source, modified(), std::move(sets)};
}

std::optional<EditStore::LeftBehind> EditStore::leftBehind() const {
    const std::filesystem::path folder = std::filesystem::path(m_path).parent_path();
    std::vector<LeftBehind> found;
    const auto consider = [&](const std::string& path) {
        // Many sources are called "train", so only the first line is parsed until one fits.
        const auto text = attempt([&] { return editTextAt(path).value_or(""); });
        if (!text || text->substr(0, text->find('\n')).find(std::to_string(modified())) == std::string::npos)
            return;
        // Its faults are told when its own source is opened.
        Result<EditFile> file = attempt([&] { return parseEditFile(*text); });
        if (file && file->modified == modified() && Location(file->source).isPath() &&
            (file->source == m_source || !os::statusOf(file->source)))
            found.push_back({path, std::move(*file)});
    };
    if (!m_isLocal)
        return std::nullopt;
    os::forEachNameIn(folder, [&](std::string_view name) {
        if (name.starts_with(m_stem) && name.ends_with(".json"))
            consider(folder / name);
    });
    if (found.empty())
        consider(m_path + retiredEnding);
    return found.size() == 1 ? std::optional(std::move(found.front())) : std::nullopt;
}

bool EditStore::isRetired() const {
    return m_isLocal && !os::statusOf(m_source) && os::statusOf(m_path + retiredEnding);
}

void EditStore::retire(const std::string& path) {
    // Another window may have done so already.
    if (std::error_code error; !path.ends_with(retiredEnding))
        std::filesystem::rename(path, path + retiredEnding, error);
}

} // namespace tg
