#include "core/formats/twml/containers/run_reader.h"

#include "core/work/job.h"

namespace tg::twml {
namespace {

/// Small enough to stay in the processor's cache, and to open any record in about a millisecond.
constexpr int64_t runBytes = 256 * KiB;

struct Window {
    Bytes bytes;
    bool isAll = false;
    /// Why there is no more, if the compressed stream around the records is at fault.
    std::optional<Error> damage;
};

/// `length` is at least that of the bytes ahead.
Window readWindow(const ByteSource& source, const RunStart& start, int64_t length, Job& job) {
    const int64_t offset = start.offset;
    const int64_t left = std::max<int64_t>(0, source.sizeBound() - offset);
    Bytes buffer = Bytes::allocate(std::min(length, left));
    Window window;
    int64_t done = start.ahead.size();
    std::copy_n(start.ahead.data(), done, buffer.writable().data());
    // A read that meets the cut in a gzip stream gives nothing, so close in on the cut.
    for (int64_t step = buffer.size(); step > 0 && done < buffer.size();) {
        const auto part = buffer.writable().subspan(done, std::min(step, buffer.size() - done));
        try {
            const int64_t given = source.readSome(offset + done, part, job);
            done += given;
            if (given < std::ssize(part))
                break;
        } catch (const Error& error) {
            if (error.kind() != ErrorKind::Truncated)
                throw;
            window.damage = error;
            step = std::ssize(part) / 2;
        }
    }
    window.bytes = buffer.part(0, done);
    window.isAll = done < length || done == left;
    return window;
}

Gap gapFrom(const RecordFile& file, int64_t offset, bool mayBeginThere, Error cause, Job& job) {
    constexpr int64_t overlap = blockMarker.size() - 1;
    for (int64_t from = offset + (mayBeginThere ? 0 : 1);; from += runBytes - overlap) {
        job.checkCancelled();
        const Window window = readWindow(*file.bytes, {from}, runBytes, job);
        const size_t found = findUnit(file.container, window.bytes.text());
        if (found != std::string_view::npos)
            return {cause, offset, from + static_cast<int64_t>(found) - offset};
        if (window.isAll)
            return {window.damage.value_or(cause), offset, from + window.bytes.size() - offset, true};
    }
}

} // namespace

Run RecordFile::scanRun(const RunStart& start, Job& job) const {
    const int64_t offset = start.offset;
    Window window{start.ahead};
    Split found;
    for (int64_t length = std::max(runBytes, start.ahead.size());;
         length = std::min(2 * length, limits::chunkBytes)) {
        job.checkCancelled();
        window = readWindow(*bytes, {offset, window.bytes}, length, job);
        found = split(container, window.bytes.text(), runBytes, window.isAll);
        if (found.length > 0 || found.damage || window.isAll)
            break;
        if (found.missing > bytes->sizeBound() - offset - length) {
            found = split(container, window.bytes.text(), runBytes, true);
            break;
        }
        if (length == limits::chunkBytes) {
            found.damage =
                Error(ErrorKind::OverLimit, "it is over the limit of 2 GiB for one record or block");
            break;
        }
    }

    Run run{offset, window.bytes.part(0, found.length), std::move(found.frames), std::move(found.className)};
    const int64_t end = offset + found.length;
    if (found.damage) {
        run.gap = gapFrom(*this, end, found.isInsideBlock, *found.damage, job);
        if (!run.gap->reachesEnd)
            run.next = RunStart{end + run.gap->length};
    } else if (!window.isAll || found.length < window.bytes.size()) {
        run.next = RunStart{end, window.bytes.part(found.length, window.bytes.size() - found.length)};
    } else if (window.damage) {
        run.gap = Gap{*window.damage, end, 0, true};
    }
    return run;
}

Run RecordFile::readRun(int64_t offset, int64_t length, Job& job) const {
    Run run{offset, bytes->fetch(offset, length, job)};
    run.frames = split(container, run.bytes.text(), length, true).frames;
    return run;
}

} // namespace tg::twml
