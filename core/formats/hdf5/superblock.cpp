#include "core/formats/hdf5/superblock.h"

#include "core/base/error.h"
#include "core/io/bytes/held_descriptor.h"
#include "core/os/file.h"

#include <algorithm>

namespace tg::hdf5 {
namespace {

struct Superblock {
    static constexpr uint64_t swmrWriter = 0b101;

    int version = 0;
    uint64_t writerFlags = 0;
    uint64_t fileSize = 0;

    bool isMarkedOpen() const { return writerFlags != 0; }
    bool isSwmr() const { return version >= 3 && writerFlags == swmrWriter; }
};

/// The fields' places are those of the HDF5 File Format Specification, section II.A.
Superblock readSuperblock(const ByteSource& file, int64_t offset, Job& job) {
    const std::string bytes = file.peek(offset, 128, job);
    const auto number = [&](size_t at, size_t size) {
        if (at + size > bytes.size())
            fail(ErrorKind::Truncated, "the file is truncated: it ends after {} bytes, inside its superblock",
                 file.size(job));
        uint64_t value = 0;
        for (size_t i = size; i-- > 0;)
            value = value << 8 | static_cast<uint8_t>(bytes[at + i]);
        return value;
    };
    const auto version = static_cast<int>(number(8, 1));
    const size_t width = number(version < 2 ? 13 : 9, 1);
    if (version > 3 || width > 32)
        fail(ErrorKind::Damaged, "its HDF5 superblock is damaged, or of an unknown version ({})", version);
    const size_t base = version < 2 ? 24 + 4 * version : 12;
    // A user block that was put in front later is not counted in the base address.
    return {version, number(version < 2 ? 20 : 11, 1) & Superblock::swmrWriter,
            number(base + 2 * width, width) - number(base, width) + offset};
}

} // namespace

std::optional<int64_t> findSuperblock(const ByteSource& file, Job& job) {
    const ReadHints hints = file.hints();
    const int64_t reach =
        std::min(file.sizeBound(), hints.remote || hints.sequential ? MiB + 1 : INT64_MAX / 2);
    for (int64_t offset = 0; offset < reach; offset = std::max<int64_t>(512, 2 * offset)) {
        if (file.peek(offset, signature.size(), job) == signature)
            return offset;
    }
    return std::nullopt;
}

bool isMarkedSwmr(const ByteSource& file, Job& job) {
    const std::optional<int64_t> offset = findSuperblock(file, job);
    return offset && readSuperblock(file, *offset, job).isSwmr();
}

FileState requireFinished(const ByteSource& file, Job& job, bool allowsSwmr) {
    const std::optional<int64_t> offset = findSuperblock(file, job);
    if (!offset)
        fail(ErrorKind::Damaged, "it is not an HDF5 file");
    const Superblock block = readSuperblock(file, *offset, job);
    const HeldDescriptor held(file);
    // A writer states a new size before it has written so much.
    if (block.isSwmr() && allowsSwmr && held.number() && os::mayHaveWriter(*held.number()))
        return {file.size(job), true};
    if (block.isSwmr() && !allowsSwmr)
        fail(ErrorKind::Io, "the file is marked as open for writing with SWMR; open it by itself");
    // libhdf5's writers hold an exclusive flock.
    if (block.isMarkedOpen() && held.number() && os::isLockedByWriter(*held.number()))
        fail(ErrorKind::Io, "another program has the file open for writing; open it when that has closed it");
    // Earlier versions' marks prove nothing, as old libraries left them set.
    if (block.isMarkedOpen() && block.version >= 3 && !block.isSwmr())
        fail(ErrorKind::Io, "the file is marked as open for writing: another program is still writing it, or "
                            "ended without closing it, in which case 'h5clear -s' removes the mark");
    const int64_t size = file.size(job);
    if (block.fileSize <= static_cast<uint64_t>(size))
        return {static_cast<int64_t>(block.fileSize), block.isSwmr()};
    if (file.peek(*offset, 256, job).find("NCSAfami") != std::string::npos)
        fail(ErrorKind::Unsupported, "it is the first of a family of files; join them with 'h5repart'");
    fail(ErrorKind::Truncated, "the file is truncated: it should have {} bytes, but has {}", block.fileSize,
         size);
}

bool goesOnAfter(const ByteSource& file, int64_t statedSize, Job& job) {
    // A file that was built in memory is padded with zeros.
    const int64_t length = std::min(file.size(job) - statedSize, 16 * MiB);
    return length > 0 && file.peek(statedSize, length, job).find_first_not_of('\0') != std::string::npos;
}

bool hasMatlabHeader(std::string_view head) {
    return head.starts_with("MATLAB") && head.substr(0, 32).find("MAT-file") != head.npos;
}

bool hasBinaryUserBlock(const ByteSource& file, Job& job) {
    const int64_t size = findSuperblock(file, job).value_or(0);
    const std::string block = size > 0 ? file.peek(0, std::min(size, 16 * MiB), job) : std::string();
    // MATLAB's text ends with a version.
    const size_t start = block.starts_with("MATLAB") ? 128 : 0;
    return std::ranges::any_of(std::string_view(block).substr(start), [](unsigned char c) {
        return (c != 0 && c < ' ' && (c < '\t' || c > '\r')) || c == 0x7f;
    });
}

} // namespace tg::hdf5
