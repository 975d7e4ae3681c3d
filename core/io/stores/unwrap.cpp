#include "core/io/stores/unwrap.h"

#include "core/io/bytes/temporary_file.h"
#include "core/io/codecs/inflate_source.h"
#include "core/io/stores/libarchive.h"
#include "core/work/job.h"

#include <algorithm>
#include <array>

namespace tg {
namespace {

/// Downloads are sometimes compressed twice; more than this is a file that contains itself.
constexpr int mostWrappers = 4;

struct Wrapper {
    std::string_view codec;
    std::string_view magic;
    const os::LazyFunction<int(archive*)>* enableFilter; ///< Null for gzip, which we read ourselves.
};

constexpr auto wrappers = std::to_array<Wrapper>({
    {"gzip", "\x1f\x8b\x08", nullptr},
    {"xz", "\xfd\x37zXZ", &archive_read_support_filter_xz},
    {"bzip2", "BZh", &archive_read_support_filter_bzip2},
    {"zstd", "\x28\xb5\x2f\xfd", &archive_read_support_filter_zstd},
    {"zstd", "\x50\x2a\x4d\x18", &archive_read_support_filter_zstd}, // pzstd begins with a skippable frame.
});

struct PackedInput {
    const ByteSource& source;
    Job& job;
    int64_t position = 0;
    Bytes buffer = Bytes::allocate(256 * KiB);
    std::exception_ptr failure;
};

la_ssize_t readPacked(archive*, void* context, const void** out) {
    auto& input = *static_cast<PackedInput*>(context);
    try {
        const int64_t given = input.source.readSome(input.position, input.buffer.writable(), input.job);
        input.position += given;
        *out = input.buffer.data();
        return given;
    } catch (...) { // It must not unwind through C.
        input.failure = std::current_exception();
        return -1;
    }
}

ByteSourcePtr unpack(const ByteSourcePtr& packed, const Wrapper& wrapper, const MostBytes& mostBytes,
                     Job& job) {
    PackedInput input{.source = *packed, .job = job};
    const std::unique_ptr<archive, decltype(&::archive_read_free)> reader(archive_read_new(),
                                                                          archive_read_free);
    const auto require = [&](bool succeeded) {
        if (input.failure)
            std::rethrow_exception(input.failure);
        if (!succeeded && archive_errno(reader.get()) == ENOMEM)
            throw std::bad_alloc();
        const char* reason = archive_error_string(reader.get());
        if (!succeeded)
            fail(ErrorKind::Damaged, "the {} data before offset {} is damaged or truncated ({})",
                 wrapper.codec, input.position, reason ? reason : "no reason given");
    };
    archive_entry* entry = nullptr;
    require((*wrapper.enableFilter)(reader.get()) == ARCHIVE_OK &&
            archive_read_support_format_raw(reader.get()) == ARCHIVE_OK &&
            archive_read_open(reader.get(), &input, nullptr, readPacked, nullptr) == ARCHIVE_OK &&
            archive_read_next_header(reader.get(), &entry) == ARCHIVE_OK);
    // libarchive hands over as it is whatever its filter does not recognise.
    if (archive_filter_code(reader.get(), 0) == ARCHIVE_FILTER_NONE)
        fail(ErrorKind::Damaged, "the {} header at offset 0 is damaged or truncated", wrapper.codec);

    TemporaryFile spool("it must be unpacked");
    int64_t size = 0;
    std::string plain(MiB, '\0');
    int64_t most = INT64_MAX;
    while (const la_ssize_t given = archive_read_data(reader.get(), plain.data(), plain.size())) {
        job.checkCancelled();
        require(given > 0);
        if (mostBytes && size == 0 && given == std::ssize(plain))
            most = mostBytes(memorySource(Bytes::from(plain)));
        if (size + given > most)
            fail(ErrorKind::Damaged,
                 "the {} data is damaged: it inflates far past the size that its contents state",
                 wrapper.codec);
        spool.append({plain.data(), static_cast<size_t>(given)});
        size += given;
    }

    // libarchive ends without a word where it does not find a further stream.
    constexpr int64_t smallestStream = 9;
    if (const std::string rest = packed->peek(archive_filter_bytes(reader.get(), -1), 64 * KiB, job);
        std::ssize(rest) - std::ranges::count(rest, '\0') >= smallestStream)
        fail(ErrorKind::Damaged,
             "the {0} data is damaged: what follows it is neither padding nor more {0} data", wrapper.codec);
    // The packed file stays open with its contents, so that export still knows it as a source.
    const auto both = std::make_shared<std::pair<ByteSourcePtr, ByteSourcePtr>>(spool.finish(), packed);
    return {both, both->first.get()};
}

ByteSourcePtr gunzip(const ByteSourcePtr& packed, const MostBytes& mostBytes, Job& job) {
    DeflateStream stream{packed, 0, packed->size(job), DeflateFrame::Gzip};
    if (mostBytes)
        stream.mostBytes = mostBytes(inflatedSource(stream));
    return inflatedSource(stream);
}

} // namespace

StoredFile unwrapped(StoredFile file, Job& job, const MostBytes& mostBytes) {
    for (int depth = 0; depth <= mostWrappers; ++depth) {
        const ByteSourcePtr packed = file.bytes;
        const std::string head = packed->peek(0, 10, job);
        const auto* wrapper = std::ranges::find_if(
            wrappers, [&](const Wrapper& known) { return head.starts_with(known.magic); });
        if (wrapper == wrappers.end())
            return file;
        file.bytes =
            wrapper->enableFilter ? unpack(packed, *wrapper, mostBytes, job) : gunzip(packed, mostBytes, job);
        if (file.storage.codec.empty())
            file.storage = {std::string(wrapper->codec), "one stream", packed->size(job)};
    }
    fail(ErrorKind::OverLimit, "it is compressed more than the limit of {} times over", mostWrappers);
}

} // namespace tg
