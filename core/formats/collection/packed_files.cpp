#include "core/formats/collection/packed_files.h"

#include "core/formats/collection/other_files.h"
#include "core/formats/sifting.h"
#include "core/formats/table_shards/table_shards.h"
#include "core/io/stores/tar_walker.h"
#include "core/io/stores/unwrap.h"

namespace tg {
namespace {

/// As far as a format looks for its signature in a stream.
constexpr int64_t packedStartBytes = MiB + KiB;

/// The start of a stream of unknown length, as formats know one from a gzipped file.
class StreamStart final : public ByteSource {
public:
    explicit StreamStart(Bytes start) : m_start(memorySource(std::move(start))) {}

    int64_t size(Job&) const override { return sizeBound(); }
    int64_t sizeBound() const override { return 1024 * GiB; }
    bool isOpenEnded() const override { return true; }
    ReadHints hints() const override { return {.sequential = true}; }
    int64_t readSome(int64_t offset, std::span<uint8_t> out, Job& job) const override {
        return m_start->readSome(offset, out, job);
    }

private:
    ByteSourcePtr m_start;
};

Result<const Format*> formatOfStart(const Bytes& start, const std::string& key, int depth, Job& job) {
    const Input input{StoredFile{std::make_shared<StreamStart>(start)},
                      std::string(start.text().substr(0, KiB)), nullptr, key, depth};
    return attempt([&] { return formatOf(input, job); });
}

/// Goes by bytes, so that neither a README in front nor one small array in a backup decides.
bool beginsWithArrays(const Bytes& start, int depth, Job& job) {
    TarWalker walker(memorySource(start));
    double lead = 0;
    for (;;) {
        const auto entry = attempt([&] { return walker.next(job); });
        if (!entry || !*entry)
            return lead > 0;
        const TarEntry& member = **entry;
        if (member.name.ends_with(".zarray") || member.name.ends_with(".zgroup") ||
            member.name.ends_with("zarr.json"))
            return true;
        const int64_t offset = std::min(member.offset, start.size());
        const auto format = formatOfStart(start.part(offset, std::min(member.size, start.size() - offset)),
                                          member.name, depth + 1, job);
        const bool isData = isNamedAsData(member.name) || table_shards::isNamedAsTable(member.name) ||
                            (format && *format && roleOf(**format) == FileRole::Arrays);
        lead += static_cast<double>(isData ? member.size : -member.size);
    }
}

} // namespace

std::optional<PackedStart> packedStartOf(const Input& file, Job& job) {
    const ByteSourcePtr& bytes = file.file.bytes;
    if (isNamedAsData(file.key))
        return std::nullopt;
    const std::string packedHead = bytes->peek(0, KiB, job);
    const bool isGzippedTar =
        packedHead.starts_with("\x1f\x8b") && looksLikeTar(unwrappedStart(bytes, KiB, job));
    if (!isGzippedTar && !needsUnpacking(packedHead))
        return std::nullopt;
    const Bytes start = Bytes::from(unwrappedStart(bytes, packedStartBytes, job));
    const std::string head(start.text().substr(0, KiB));
    if (start.size() < packedStartBytes || looksLikeZip(head))
        return std::nullopt;
    if (looksLikeTar(head))
        return beginsWithArrays(start, file.depth, job) ? std::nullopt
                                                        : std::optional(PackedStart{head, nullptr, true});
    const Result<const Format*> format = formatOfStart(start, file.key, file.depth, job);
    return format ? std::optional(PackedStart{head, *format}) : std::nullopt;
}

} // namespace tg
