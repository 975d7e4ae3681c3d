#include "core/formats/text_table/spill_file.h"

#include "core/base/error.h"
#include "core/io/bytes/file_source.h"
#include "core/io/bytes/temporary_file.h"

#include <filesystem>
#include <mutex>

namespace tg::text_table {

SpillFile::SpillFile(const std::string& folder)
    : m_file(folder, os::NewFile::Readers::Owner),
      m_reader(m_file ? os::openToRead(m_file.path()) : os::Descriptor()) {}

SpillFile::Place SpillFile::put(const Bytes& bytes) {
    // /tmp is often memory, which is what this is to spare.
    const std::string folder = temporaryFolder("/var/tmp");
    std::error_code failure;
    const std::filesystem::space_info disk = std::filesystem::space(folder, failure);
    if (failure || disk.available < std::min<uintmax_t>(disk.capacity / 4, 4 * GiB) + bytes.size())
        return {};

    static std::mutex mutex;
    static std::weak_ptr<SpillFile> newest;
    std::unique_lock lock(mutex);
    std::shared_ptr<SpillFile> file = newest.lock();
    if (!file || file->m_size > GiB)
        newest = file = std::make_shared<SpillFile>(folder);
    lock.unlock();
    const int64_t offset = file->m_size.fetch_add(bytes.size());
    if (!file->m_reader || !file->m_file.write(offset, bytes.text()))
        return {};
    return {std::move(file), offset};
}

Bytes SpillFile::Place::read(int64_t from, int64_t length) const {
    Bytes bytes = Bytes::allocate(length);
    for (int64_t done = 0; done < length;) {
        const int64_t got = os::readAt(file->m_reader.number(), offset + from + done,
                                       std::as_writable_bytes(bytes.writable().subspan(done)));
        if (got <= 0)
            fail(ErrorKind::Io, "a temporary file cannot be read: {}", systemReason(errno));
        done += got;
    }
    return bytes;
}

} // namespace tg::text_table
