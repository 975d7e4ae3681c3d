#include "core/formats/vineyard/client/spool.h"

#include "core/base/error.h"
#include "core/io/bytes/temporary_file.h"
#include "core/text/text.h"

#include <filesystem>

namespace tg::vineyard {
namespace {

int64_t freeBytes() {
    std::error_code unknown; // Then it counts as plenty, and writing gives the reason.
    return static_cast<int64_t>(
        std::min<uintmax_t>(std::filesystem::space(Spool::folder(), unknown).available, INT64_MAX));
}

} // namespace

std::string Spool::folder() {
    return temporaryFolder("/var/tmp");
}

ByteSourcePtr Spool::find(Key key) const {
    const std::scoped_lock lock(m_mutex);
    const auto found = m_files.find(key);
    return found != m_files.end() ? found->second : nullptr;
}

ByteSourcePtr Spool::add(Key key, int64_t bytes, const std::function<void(const Write&)>& fill) {
    makeRoom(key.array, bytes);
    TemporaryFile file(fmt::format("a blob of {} must be kept on disk", formatBytes(bytes)), folder());
    fill([&](std::span<const uint8_t> part) {
        file.append({reinterpret_cast<const char*>(part.data()), part.size()});
    });
    const ByteSourcePtr source = file.finish();
    const std::scoped_lock lock(m_mutex);
    return m_files[key] = source;
}

void Spool::remove(Key key) {
    const std::scoped_lock lock(m_mutex);
    m_files.erase(key);
}

void Spool::makeRoom(uint64_t array, int64_t bytes) {
    if (bytes > freeBytes() / 2) {
        const std::scoped_lock lock(m_mutex);
        std::erase_if(m_files, [&](const auto& entry) { return entry.first.array != array; });
    }
    if (const int64_t room = freeBytes(); bytes > room)
        fail(ErrorKind::Io, "cannot keep a blob of {} in {} (only {} are free); set TMPDIR to another folder",
             formatBytes(bytes), inQuotes(folder()), formatBytes(room));
}

} // namespace tg::vineyard
