#include "core/formats/support/lone_array.h"

#include "core/text/text.h"
#include "core/work/job.h"

namespace tg {
namespace {

/// A gzip file that is too long to inflate on opening, and seems to end with its one array. Several
/// members of one size look the same, so `verify` makes sure.
class AssumedEndSource final : public ByteSource {
public:
    AssumedEndSource(ByteSourcePtr file, int64_t end) : m_file(std::move(file)), m_end(end) {}

    int64_t size(Job& job) const override { return m_file->size(job); }
    int64_t sizeBound() const override { return m_file->sizeBound(); }
    ReadHints hints() const override { return m_file->hints(); }

    int64_t readSome(int64_t offset, std::span<uint8_t> out, Job& job) const override {
        return m_file->readSome(offset, out, job);
    }

    void verify(Job& job) const override {
        m_file->verify(job);
        if (m_file->size(job) > m_end)
            fail(ErrorKind::Unsupported,
                 "more data follows it, which is not read; unpack the file with gunzip");
    }

private:
    ByteSourcePtr m_file;
    int64_t m_end;
};

} // namespace

PackedValues locateValues(const Array& array, const ByteSourcePtr& file, int64_t offset, int64_t bytes,
                          Job& job) {
    file->require(offset, bytes, fmt::format("{} of shape {}", array.place(), formatShape(array.shape)));
    const int64_t end = offset + bytes;
    if (!file->isOpenEnded())
        return {file, file->sizeBound() > end ? std::optional(end) : std::nullopt};
    // On a server, even a look at its end costs a round trip.
    if (end > MiB && (file->hints().remote || file->seemsToEndAt(end, job)))
        return {std::make_shared<AssumedEndSource>(file, end)};
    const Result<std::string> next = attempt([&] { return file->peek(end, 1, job); });
    if (!next && !next.error().isDamage()) // Damage shows again when the values are read.
        throw next.error();
    return {file, next && !next->empty() ? std::optional(end) : std::nullopt};
}

Error unreadRest(const ByteSource& file, int64_t end) {
    // A compressed file's size may not be known yet.
    const std::string count =
        file.hints().sequential ? "some bytes" : formatCount(file.sizeBound() - end, "byte");
    return {ErrorKind::Unsupported,
            fmt::format("the array ends at offset {}, and the file has {} more, which are not shown", end,
                        count)};
}

SourcePtr loneArraySource(std::string format, Array array, const StoredFile& file, Job& job) {
    Listing listing{.format = std::move(format)};
    array.name = unnamedArray;
    array.storage = file.storage;
    if (auto* layout = std::get_if<Strided>(&array.layout)) {
        const PackedValues values =
            locateValues(array, file.bytes, layout->offset, array.byteSize().value_or(0), job);
        layout->source = values.file;
        if (values.rest)
            listing.problems.push_back(unreadRest(*file.bytes, *values.rest));
    }
    listing.arrays.push_back(std::move(array));
    return listedSource(std::move(listing));
}

} // namespace tg
