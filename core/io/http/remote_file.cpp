#include "core/io/http/remote_file.h"

#include "core/io/bytes/temporary_file.h"
#include "core/io/codecs/inflate_source.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <QScopeGuard>
#include <QStorageInfo>

namespace tg::http {
namespace {

constexpr int64_t largestDownloadInMemory = MiB;

/// The beginning of the body, at least `length` bytes of it if there are as many.
std::string beginningOf(Reply& reply, int64_t length, const QUrl& url) {
    std::string body = reply.beginning(length);
    if (isPage(reply, body))
        throw PermanentError(
            fmt::format("the server answers with a web page, not a file; {}",
                        url.path().contains(u"/blob/")
                            ? "in place of /blob/, Hugging Face needs /resolve/ and GitHub /raw/"
                            : "use the address of the download itself, which may need a token"));
    return body;
}

/// Collects a download: in memory at first, and in a temporary file once it is large.
class Spool {
public:
    Spool(int64_t mostInMemory, int64_t expected) : m_mostInMemory(mostInMemory) {
        if (expected <= mostInMemory)
            return;
        if (const QStorageInfo disk(QString::fromStdString(temporaryFolder()));
            disk.isValid() && expected > disk.bytesAvailable())
            fail(ErrorKind::Io, "the server offers no ranges, and {} has no room for all {}; set TMPDIR",
                 inQuotes(temporaryFolder()), formatBytes(expected));
    }

    void add(std::string_view part) {
        m_memory += part;
        if (std::ssize(m_memory) > m_mostInMemory)
            spill();
    }

    ByteSourcePtr finish() {
        if (!m_file)
            return memorySource(Bytes::from(std::move(m_memory)));
        spill();
        return m_file->finish();
    }

private:
    void spill() {
        if (!m_file)
            m_file.emplace("it must be downloaded whole");
        m_file->append(m_memory);
        m_memory.clear();
    }

    int64_t m_mostInMemory;
    std::string m_memory;
    std::optional<TemporaryFile> m_file;
};

/// From a reply that is, or should be, the whole file.
RemoteFile download(Reply& reply, const QUrl& url, int64_t mostBytes, int64_t mostInMemory, Job& job) {
    if (isMissing(reply))
        return {};
    if (reply.status() != statusWhole)
        throw PermanentError(
            fmt::format("the server answers {} when asked for the whole file", reply.statusText()));
    const std::string coding = contentCodingOf(reply);
    if (!coding.empty() && coding != "gzip" && coding != "x-gzip")
        fail(ErrorKind::Unsupported, "the server insists on the content coding {}, which is not supported",
             inQuotes(coding));
    const auto requireWithinLimit = [&](bool isWithin) {
        if (!isWithin)
            fail(ErrorKind::OverLimit, "it has more than the limit of {}", formatBytes(mostBytes));
    };
    const int64_t expected = reply.contentLength().value_or(0);
    std::string part = beginningOf(reply, KiB, url);
    requireWithinLimit(expected <= mostBytes);
    Spool spool(mostInMemory, expected);

    // Small files, such as a store's chunks, do not count towards the job's progress.
    int64_t toCome = expected > mostInMemory ? expected : 0;
    job.expectBytes(toCome);
    const auto withdraw = qScopeGuard([&] { job.expectBytes(-toCome); });
    int64_t received = 0;
    for (; !part.empty(); part = reply.next()) {
        received += std::ssize(part);
        requireWithinLimit(received <= mostBytes);
        spool.add(part);
        const int64_t counted = std::min(toCome, std::ssize(part));
        job.advanceBytes(counted);
        toCome -= counted;
    }
    RemoteFile file{spool.finish(), Version::of(reply, received)};
    if (!coding.empty()) {
        file.bytes = inflatedSource({file.bytes, 0, received, DeflateFrame::Gzip, {}, {}});
        // Asking for its size would inflate all of it, however far past the limit.
        requireWithinLimit(file.bytes->sizeBound() <= mostBytes ||
                           file.bytes->peek(mostBytes, 1, job).empty());
    }
    return file;
}

RemoteFile tryToOpen(const std::shared_ptr<const Resource>& resource, int64_t blockBytes, Job& job) {
    const int64_t wanted = blocksInFirstRequest * blockBytes;
    std::unique_ptr<Reply> reply = resource->get(fmt::format("0-{}", wanted - 1), job);
    if (reply->status() == statusPartial && contentCodingOf(*reply).empty()) {
        const ContentRange range = contentRangeOf(*reply);
        if (range.first != 0)
            throw PermanentError(fmt::format("the server sent the range {} when asked for offset 0",
                                             inQuotes(reply->header("content-range"))));
        if (range.fileSize) {
            const Version version = Version::of(*reply, *range.fileSize);
            const Bytes head =
                Bytes::from(beginningOf(*reply, std::min(wanted, range.length) + 1, resource->url()));
            if (head.size() < std::min(wanted, range.length))
                throw TransientError("the connection closed before the end of the range");
            if (head.size() > range.length)
                throw PermanentError("the server sent another number of bytes than its Content-Range states");
            reply.reset();
            return {head.size() == range.fileSize
                        ? memorySource(head)
                        : withReadAhead(rangedSource(resource, version), blockBytes, head, job),
                    version};
        }
    }
    // Ranges are of no use if they are of a coded or unmeasured file, and an empty file has none.
    if (reply->status() == statusPartial || reply->status() == statusBeyondEnd) {
        reply.reset();
        reply = resource->get({}, job);
    }
    return download(*reply, resource->url(), INT64_MAX, largestDownloadInMemory, job);
}

} // namespace

RemoteFile openRemote(const std::shared_ptr<const Resource>& resource, int64_t blockBytes, Job& job) {
    RemoteFile file;
    retrying(resource->policy(), job, [&] { file = tryToOpen(resource, blockBytes, job); });
    return file;
}

RemoteFile fetchRemote(const Resource& resource, int64_t mostBytes, Job& job) {
    RemoteFile file;
    retrying(resource.policy(), job,
             [&] { file = download(*resource.get({}, job), resource.url(), mostBytes, INT64_MAX, job); });
    return file;
}

} // namespace tg::http
