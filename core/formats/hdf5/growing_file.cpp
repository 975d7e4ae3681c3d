#include "core/formats/hdf5/growing_file.h"

#include "core/formats/hdf5/superblock.h"
#include "core/io/bytes/file_source.h"
#include "core/io/bytes/held_descriptor.h"
#include "core/os/file.h"

namespace tg::hdf5 {
namespace {

class GrowingFile final : public ByteSource {
public:
    GrowingFile(ByteSourcePtr file, const HeldDescriptor& held)
        : m_file(std::move(file)), m_held(held), m_descriptor(held.number().value()) {}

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

    ByteSourcePtr m_file; ///< It keeps export from overwriting the file.
    HeldDescriptor m_held;
    int m_descriptor;
};

} // namespace

ByteSourcePtr whileWrittenWithSwmr(const ByteSourcePtr& file, Job& job) {
    const HeldDescriptor held(*file);
    if (!held.number() || !os::mayHaveWriter(*held.number()))
        return nullptr;
    const auto growing = std::make_shared<GrowingFile>(file, held);
    const Result<bool> isMarked = attempt([&] { return isMarkedSwmr(*growing, job); });
    return isMarked && *isMarked ? growing : nullptr;
}

} // namespace tg::hdf5
