#include "core/formats/hdf5/growing_file.h"

#include "core/formats/hdf5/superblock.h"
#include "core/io/bytes/file_source.h"
#include "core/os/file.h"

namespace tg::hdf5 {
namespace {

class GrowingFile final : public ByteSource {
public:
    GrowingFile(ByteSourcePtr file, int descriptor) : m_file(std::move(file)), m_descriptor(descriptor) {}

    int64_t size(Job&) const override { return sizeBound(); }
    std::optional<int> descriptor() const override { return m_descriptor; }
    /// That it has shrunk is for a read to say.
    int64_t sizeBound() const override { return std::max(sizeNow(), m_file->sizeBound()); }

    int64_t readSome(int64_t offset, std::span<uint8_t> out, Job&) const override {
        int64_t done = 0;
        for (int64_t got = 1; got > 0 && done < std::ssize(out); done += got) {
            got = os::readAt(m_descriptor, offset + done, std::as_writable_bytes(out.subspan(done)));
            if (got < 0)
                fail(ErrorKind::Io, "reading at offset {} failed: {}", offset + done, systemReason(errno));
        }
        // A SWMR writer only adds, so this is another that has begun the file anew.
        if (const int64_t now = sizeNow(); now < m_file->sizeBound())
            fail(ErrorKind::Changed, "the file shrank from {} to {} bytes while it was open; open it again",
                 m_file->sizeBound(), now);
        return done;
    }

private:
    int64_t sizeNow() const {
        const std::optional<os::FileStatus> status = os::statusOf(m_descriptor);
        return status ? status->size : 0;
    }

    ByteSourcePtr m_file; ///< It owns the descriptor, and keeps export from overwriting the file.
    int m_descriptor;
};

} // namespace

ByteSourcePtr whileWrittenWithSwmr(const ByteSourcePtr& file, Job& job) {
    const std::optional<int> descriptor = file->descriptor();
    if (!descriptor || !os::mayHaveWriter(*descriptor))
        return nullptr;
    const auto growing = std::make_shared<GrowingFile>(file, *descriptor);
    const Result<bool> isMarked = attempt([&] { return isMarkedSwmr(*growing, job); });
    return isMarked && *isMarked ? growing : nullptr;
}

} // namespace tg::hdf5
