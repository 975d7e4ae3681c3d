#include "core/io/stores/unwrap.h"

#include "core/io/bytes/temporary_file.h"
#include "core/io/codecs/inflate_source.h"
#include "core/io/stores/libarchive.h"
#include "core/io/stores/tar_walker.h"
#include "core/work/job.h"

#include <algorithm>
#include <array>

namespace tg {
namespace {

/// Downloads are sometimes compressed twice; more than this is a file that contains itself.
constexpr int mostWrappers = 4;
constexpr int64_t wrapperHeadBytes = 512;

struct Wrapper {
    std::string_view codec;
    std::string_view magic;
    const os::LazyFunction<int(archive*)>* enableFilter; ///< Null for what we inflate ourselves.
};

constexpr auto wrappers = std::to_array<Wrapper>({
    {"gzip", "\x1f\x8b\x08", nullptr},
    {"zlib", "\x78\x01", nullptr},
    {"zlib", "\x78\x5e", nullptr},
    {"zlib", "\x78\x9c", nullptr},
    {"zlib", "\x78\xda", nullptr},
    {"xz", "\xfd\x37zXZ", &archive_read_support_filter_xz},
    {"lzma", {"\x5d\0\0", 3}, &archive_read_support_filter_lzma},
    {"bzip2", "BZh", &archive_read_support_filter_bzip2},
    {"zstd", "\x28\xb5\x2f\xfd", &archive_read_support_filter_zstd},
    {"zstd", "\x50\x2a\x4d\x18", &archive_read_support_filter_zstd}, // pzstd begins with a skippable frame.
    {"lz4", "\x04\x22\x4d\x18", &archive_read_support_filter_lz4},
});

const Wrapper* wrapperByMagic(std::string_view head) {
    const auto* wrapper =
        std::ranges::find_if(wrappers, [&](const Wrapper& known) { return head.starts_with(known.magic); });
    // A tar begins with a name, which may be anything.
    if (wrapper == wrappers.end() || looksLikeTar(head))
        return nullptr;
    // The signature of lzma is only its usual settings, but a stream also says that its size is unknown.
    const bool isStream = head.size() >= 13 && head.substr(5, 8) == std::string(8, '\xff');
    return wrapper->codec != "lzma" || isStream ? wrapper : nullptr;
}

DeflateStream deflatedFile(const ByteSourcePtr& packed, const Wrapper& wrapper, Job& job) {
    return {.source = packed,
            .storedBytes = packed->size(job),
            .frame = wrapper.codec == "gzip" ? DeflateFrame::Gzip : DeflateFrame::Zlib,
            .isFile = true};
}

/// Other formats begin with zlib's two bytes by chance, as with a header of 376 bytes. What follows them
/// then breaks DEFLATE's rules within a few more.
bool inflatesAsZlib(const ByteSourcePtr& packed, const Wrapper& wrapper, Job& job) {
    const std::string start = packed->peek(0, 4 * KiB, job);
    DeflateStream stream = deflatedFile(memorySource(Bytes::from(start)), wrapper, job);
    stream.isFile = false;
    const auto inflated = attempt([&] { inflatedSource(stream)->verify(job); });
    return inflated || (inflated.error().kind() == ErrorKind::Truncated && start.size() >= 256);
}

const Wrapper* wrapperOf(const ByteSourcePtr& packed, Job& job) {
    const Wrapper* wrapper = wrapperByMagic(packed->peek(0, wrapperHeadBytes, job));
    return wrapper && (wrapper->codec != "zlib" || inflatesAsZlib(packed, *wrapper, job)) ? wrapper : nullptr;
}

/// Reads one of the streams that only libarchive decodes, from its beginning.
class Unpacker {
public:
    Unpacker(const ByteSource& packed, const Wrapper& wrapper, Job& job)
        : m_packed(packed), m_codec(wrapper.codec), m_job(job) {
        archive_entry* entry = nullptr;
        require((*wrapper.enableFilter)(m_reader.get()) == ARCHIVE_OK &&
                archive_read_support_format_raw(m_reader.get()) == ARCHIVE_OK &&
                archive_read_open(m_reader.get(), this, nullptr, feed, nullptr) == ARCHIVE_OK &&
                archive_read_next_header(m_reader.get(), &entry) == ARCHIVE_OK);
        // libarchive hands over as it is whatever its filter does not recognise.
        if (archive_filter_code(m_reader.get(), 0) == ARCHIVE_FILTER_NONE)
            fail(ErrorKind::Damaged, "the {} header at offset 0 is damaged or truncated", m_codec);
    }

    /// Appends to `plain` until that has `length` bytes or the stream ends. What precedes an error stays.
    void fill(std::string& plain, int64_t length) {
        while (std::ssize(plain) < length) {
            m_job.checkCancelled();
            const int64_t size = std::ssize(plain);
            plain.resize(std::min(length, size + 64 * KiB));
            const la_ssize_t given = archive_read_data(m_reader.get(), &plain[size], plain.size() - size);
            plain.resize(size + std::max<int64_t>(given, 0));
            require(given >= 0);
            if (given == 0)
                return;
        }
    }

    bool hasRunOut() const { return m_hasRunOut; }

    /// libarchive ends without a word where it does not find a further stream.
    void requireNothingFollows() const {
        constexpr int64_t smallestStream = 9;
        if (const std::string rest = m_packed.peek(archive_filter_bytes(m_reader.get(), -1), 64 * KiB, m_job);
            std::ssize(rest) - std::ranges::count(rest, '\0') >= smallestStream)
            fail(ErrorKind::Damaged,
                 "the {0} data is damaged: what follows it is neither padding nor more {0} data", m_codec);
    }

private:
    static la_ssize_t feed(archive*, void* context, const void** out) {
        auto& self = *static_cast<Unpacker*>(context);
        try {
            const int64_t given =
                self.m_packed.readSome(self.m_position, self.m_buffer.writable(), self.m_job);
            self.m_position += given;
            self.m_hasRunOut = given == 0;
            *out = self.m_buffer.data();
            return given;
        } catch (...) { // It must not unwind through C.
            self.m_failure = std::current_exception();
            return -1;
        }
    }

    void require(bool succeeded) const {
        if (m_failure)
            std::rethrow_exception(m_failure);
        if (succeeded)
            return;
        if (archive_errno(m_reader.get()) == ENOMEM)
            throw std::bad_alloc();
        const char* reason = archive_error_string(m_reader.get());
        fail(ErrorKind::Damaged, "the {} data before offset {} is damaged or truncated ({})", m_codec,
             m_position, reason ? reason : "no reason given");
    }

    const ByteSource& m_packed;
    std::string_view m_codec;
    Job& m_job;
    int64_t m_position = 0;
    bool m_hasRunOut = false;
    Bytes m_buffer = Bytes::allocate(256 * KiB);
    std::exception_ptr m_failure;
    std::unique_ptr<archive, decltype(&::archive_read_free)> m_reader{archive_read_new(), archive_read_free};
};

/// What could be unpacked of a stream that is cut. Like a cut gzip file, it throws where it ends.
class CutStream final : public ByteSource {
public:
    CutStream(ByteSourcePtr start, const Error& cut)
        : m_start(std::move(start)), m_cut(cut.withKind(ErrorKind::Truncated)) {}

    int64_t size(Job&) const override { throw m_cut; }
    int64_t sizeBound() const override { return INT64_MAX; }
    void verify(Job&) const override { throw m_cut; }
    int64_t readSome(int64_t offset, std::span<uint8_t> out, Job& job) const override {
        return m_start->readSome(offset, out, job) == std::ssize(out) ? std::ssize(out) : throw m_cut;
    }

private:
    ByteSourcePtr m_start;
    Error m_cut;
};

ByteSourcePtr unpack(const ByteSourcePtr& packed, const Wrapper& wrapper, const MostBytes& mostBytes,
                     Job& job) {
    Unpacker unpacker(*packed, wrapper, job);
    TemporaryFile spool("it must be unpacked");
    // The packed file stays open with its contents, so that export still knows it as a source.
    const auto contents = [&]() -> ByteSourcePtr {
        const auto both = std::make_shared<std::pair<ByteSourcePtr, ByteSourcePtr>>(spool.finish(), packed);
        return {both, both->first.get()};
    };
    std::string plain;
    bool isTar = false;
    for (int64_t size = 0, most = INT64_MAX; size == 0 || std::ssize(plain) == MiB; size += MiB) {
        plain.clear();
        const Result<Done> filled = attempt([&] { unpacker.fill(plain, MiB); });
        isTar = isTar || (size == 0 && looksLikeTar(plain));
        // The members of a tar are worth having without those that follow.
        if (!filled && !(isTar && unpacker.hasRunOut() && filled.error().isDamage()))
            throw filled.error();
        if (mostBytes && size == 0 && std::ssize(plain) == MiB)
            most = mostBytes(memorySource(Bytes::from(plain)));
        if (size + std::ssize(plain) > most)
            fail(ErrorKind::Damaged,
                 "the {} data is damaged: it inflates far past the size that its contents state",
                 wrapper.codec);
        spool.append(plain);
        if (!filled)
            return std::make_shared<CutStream>(contents(), filled.error());
    }
    unpacker.requireNothingFollows();
    return contents();
}

ByteSourcePtr inflateInPlace(DeflateStream stream, const MostBytes& mostBytes) {
    if (mostBytes)
        stream.mostBytes = mostBytes(inflatedSource(stream));
    return inflatedSource(std::move(stream));
}

[[noreturn]] void failTooManyWrappers() {
    fail(ErrorKind::OverLimit, "it is compressed more than the limit of {} times over", mostWrappers);
}

} // namespace

StoredFile unwrapped(StoredFile file, Job& job, const MostBytes& mostBytes) {
    for (int depth = 0; depth <= mostWrappers; ++depth) {
        const ByteSourcePtr packed = file.bytes;
        const Wrapper* wrapper = wrapperOf(packed, job);
        if (!wrapper)
            return file;
        file.bytes = wrapper->enableFilter ? unpack(packed, *wrapper, mostBytes, job)
                                           : inflateInPlace(deflatedFile(packed, *wrapper, job), mostBytes);
        if (file.storage.codec.empty())
            file.storage = {std::string(wrapper->codec), "one stream", packed->size(job)};
    }
    failTooManyWrappers();
}

bool needsUnpacking(std::string_view head) {
    const Wrapper* wrapper = wrapperByMagic(head);
    return wrapper && wrapper->enableFilter;
}

std::string unwrappedStart(const ByteSourcePtr& file, int64_t length, Job& job) {
    ByteSourcePtr packed = file;
    for (int depth = 0; depth <= mostWrappers; ++depth) {
        const Wrapper* wrapper = wrapperOf(packed, job);
        if (!wrapper)
            return packed->peek(0, length, job);
        if (!wrapper->enableFilter) {
            packed = inflatedSource(deflatedFile(packed, *wrapper, job));
            continue;
        }
        Unpacker unpacker(*packed, *wrapper, job);
        std::string plain;
        unpacker.fill(plain, std::max(length, wrapperHeadBytes));
        if (!wrapperByMagic(plain))
            return plain.substr(0, length);
        // A further wrapper takes at least one whole block to give anything.
        unpacker.fill(plain, 2 * length + 8 * MiB);
        packed = memorySource(Bytes::from(std::move(plain)));
    }
    failTooManyWrappers();
}

} // namespace tg
