#include "core/formats/tiff/pages.h"

#include "core/work/job.h"

namespace tg::tiff {
namespace {

constexpr int64_t mostPages = 1'000'000;

/// Rethrows what is not the fault of one page.
const Error& pageFault(const Error& error) {
    if (error.kind() == ErrorKind::Io || error.kind() == ErrorKind::Changed)
        throw error;
    return error;
}

} // namespace

Pages::Pages(DirectoryReader& reader) : m_reader(reader) {
    follow(reader.firstOffset(), 0);
}

bool Pages::hasDirectoryBetween(int64_t begin, int64_t end) const {
    const auto next = m_byOffset.lower_bound(begin);
    return next != m_byOffset.end() && next->first < end;
}

void Pages::follow(int64_t offset, int depth) {
    for (; offset != 0; m_reader.job().checkCancelled()) {
        if (m_byOffset.contains(offset)) {
            // SubIFDs are often both listed and chained.
            if (depth == 0)
                warnings.emplace_back(ErrorKind::Damaged,
                                      fmt::format("its chain of pages leads back to offset {}", offset));
            return;
        }
        if (std::ssize(m_byOffset) + std::ssize(problems) >= mostPages)
            fail(ErrorKind::OverLimit, "the file has more than the limit of {} pages",
                 formatCount(mostPages));
        const Result<Directory> directory = attempt([&] { return m_reader.directoryAt(offset); });
        if (!directory) {
            problems.push_back(pageFault(directory.error()));
            return;
        }
        if ((m_directoryBytes += directory->bytes) > m_reader.file().bytes->sizeBound())
            fail(ErrorKind::Damaged, "the file is damaged: the directories of its pages overlap");
        Page& page = m_byOffset[offset] = {.offset = offset, .isSubIfd = depth > 0};
        describe(page, *directory, depth);
        offset = directory->next;
        if (depth == 0)
            fetchAhead(offset);
    }
}

void Pages::describe(Page& page, const Directory& directory, int depth) {
    const auto either = [&](Tag tiles, Tag strips) {
        return directory[directory.has(tiles) ? tiles : strips];
    };
    page.lists = {either(Tag::TileOffsets, Tag::StripOffsets),
                  either(Tag::TileByteCounts, Tag::StripByteCounts), directory[Tag::JpegTables]};
    std::vector<int64_t> children;
    const Result<Done> outcome = attempt([&] {
        if (const Field field = directory[Tag::SubIfds]; field.count > 0) {
            if (depth == limits::nesting || field.count > 4 * KiB)
                fail(ErrorKind::OverLimit, "its SubIFDs are over the limit of 4,096, or of 128 levels");
            children = m_reader.integers(field, 0, field.count);
            m_directoryBytes += field.count;
        }
        // A directory may hold only metadata.
        if (page.lists.offsets.count == 0 && !directory.has(Tag::ImageWidth) &&
            !directory.has(Tag::JpegInterchangeFormat))
            return;
        page.format = &*m_formats.insert(readPageFormat(directory, m_reader)).first;
        all.push_back(&page);
        if (!page.isSubIfd)
            chain.push_back(&page);
    });
    if (!outcome)
        problems.push_back(
            pageFault(outcome.error()).within(fmt::format("the page at offset {}", page.offset)));
    if (page.format) {
        // A fault in the lists shows when the pixels are read.
        const auto start = attempt([&] { return startOf(page); });
        page.start = start ? *start : std::nullopt;
        const auto type = attempt([&] { return m_reader.integer(directory[Tag::NewSubfileType], 0); });
        page.isReduced = type && *type % 2 == 1;
    }
    for (const int64_t child : children) {
        follow(child, depth + 1);
        if (const auto found = m_byOffset.find(child);
            found != m_byOffset.end() && found->second.format && found->second.isSubIfd)
            page.subIfds.push_back(&found->second);
    }
}

std::optional<int64_t> Pages::startOf(const Page& page) {
    // Beyond so many strips in all, opening would be slow, and further pages are read strip by strip.
    constexpr int64_t mostListedValues = 4 * MiB;
    const PageFormat& format = *page.format;
    const int64_t count = format.segmentCount();
    if (!format.isPlain() || format.isTiled || count == 0 || count > page.lists.offsets.count ||
        (count > 1 && (m_listedValues += count) > mostListedValues))
        return std::nullopt;
    const std::vector<int64_t> offsets = m_reader.integers(page.lists.offsets, 0, count);
    const std::vector<int64_t> sizes = page.lists.byteCounts.count >= count
                                           ? m_reader.integers(page.lists.byteCounts, 0, count)
                                           : std::vector(count, INT64_MAX);
    if (offsets[0] == 0 || format.bytes() > m_reader.file().bytes->sizeBound() - offsets[0])
        return std::nullopt;
    for (int64_t strip = 0, next = offsets[0]; strip < count; ++strip) {
        const int64_t row = strip % format.segmentsAlong(Rows) * format.segment[Rows];
        const int64_t bytes = std::min(format.segment[Rows], format.shape[Rows] - row) * format.rowBytes();
        if (offsets[strip] != std::exchange(next, next + bytes) ||
            (sizes[strip] < bytes && (count > 1 || sizes[strip] != 0)))
            return std::nullopt;
    }
    return offsets[0];
}

/// Each directory tells only of the next, which on a server costs a round trip for each. Where they have lain
/// at even distances, this brings the likely next ones into the cache together.
void Pages::fetchAhead(int64_t offset) {
    const ByteSource& file = *m_reader.file().bytes;
    if (!file.hints().remote || file.hints().sequential || chain.size() < 3 || offset <= m_fetchedUpTo ||
        offset >= file.sizeBound())
        return;
    const int64_t step = offset - chain.back()->offset;
    if (step <= 16 * KiB || step != chain.back()->offset - chain[chain.size() - 2]->offset)
        return;
    const int64_t count =
        std::min({std::ssize(chain), int64_t{256}, divideUp(file.sizeBound() - offset, step)});
    Job& job = m_reader.job();
    job.forEach(
        count, [&](int64_t i) { file.peek(offset + i * step, 2 * KiB, job); }, Workload::Waiting);
    m_fetchedUpTo = offset + (count - 1) * step;
}

} // namespace tg::tiff
