#include "core/io/http/remote_file.h"

#include "core/text/text.h"

#include <cstring>

namespace tg::http {
namespace {

/// From a server that begins before the wanted offset.
constexpr int64_t mostSkipped = 2 * MiB;

class RangedSource final : public ByteSource {
public:
    RangedSource(std::shared_ptr<const Resource> resource, Version version)
        : m_resource(std::move(resource)), m_version(std::move(version)) {}

    int64_t size(Job&) const override { return sizeBound(); }
    int64_t sizeBound() const override { return *m_version.size; }
    ReadHints hints() const override {
        return {.mergeGap = 64 * KiB, .largestRead = 8 * MiB, .remote = true};
    }

    int64_t readSome(int64_t offset, std::span<uint8_t> out, Job& job) const override {
        const int64_t length = std::clamp<int64_t>(sizeBound() - offset, 0, std::ssize(out));
        // A server may send less than it was asked for, and what came before a break is good.
        for (int64_t done = 0; done < length;) {
            retrying(m_resource->policy(), job,
                     [&] { done += request(offset + done, out.subspan(done, length - done), job); });
        }
        return length;
    }

private:
    /// Fills the beginning of `out`, and says how much: at least one byte.
    int64_t request(int64_t offset, std::span<uint8_t> out, Job& job) const {
        const auto reply = m_resource->get(fmt::format("{}-{}", offset, offset + std::ssize(out) - 1), job);
        const ContentRange range = checkedRange(*reply, offset);
        const int64_t end = std::min(offset + std::ssize(out), range.first + range.length);
        int64_t position = range.first;
        try {
            // A body that ends with the wanted bytes is read to its end, so that the connection is kept.
            while (position < end || end == range.first + range.length) {
                if (position >= offset && position < end) {
                    const int64_t count = reply->read(out.subspan(position - offset, end - position));
                    position += count;
                    if (count > 0)
                        continue;
                }
                const std::string part = reply->next();
                if (part.empty() && position == end)
                    break;
                if (part.empty())
                    throw TransientError("the connection closed before the end of the range");
                if (position + std::ssize(part) > range.first + range.length)
                    throw PermanentError(
                        "the server sent another number of bytes than its Content-Range states");
                const int64_t from = std::max(position, offset);
                if (const int64_t count = std::min<int64_t>(position + std::ssize(part), end) - from;
                    count > 0)
                    std::memcpy(out.data() + (from - offset), part.data() + (from - position), count);
                position += std::ssize(part);
            }
        } catch (const TransientError&) {
            if (position <= offset)
                throw;
        }
        return std::min(position, end) - offset;
    }

    ContentRange checkedRange(const Reply& reply, int64_t offset) const {
        if (isMissing(reply))
            m_version.requireSame({});
        if (reply.status() == statusBeyondEnd)
            fail(ErrorKind::Changed, "the file shrank on the server while it was open; open it again");
        if (const std::string coding = contentCodingOf(reply); !coding.empty())
            fail(ErrorKind::Unsupported,
                 "the server sent a range in the content coding {}, which shifts its offsets; download the "
                 "file",
                 inQuotes(coding));
        const bool isWhole = reply.status() == statusWhole;
        const ContentRange range =
            isWhole ? ContentRange{0, sizeBound(), reply.contentLength()} : contentRangeOf(reply);
        if (isLabelledAsPage(reply) && range.fileSize != sizeBound())
            throw PermanentError(
                "the server now answers with a web page, as it may when a login has expired");
        if (!range.fileSize && isWhole && !m_version.isListed && m_version.entityTag.empty() &&
            m_version.lastModified.empty())
            throw TransientError(
                "the server no longer honours range requests, and nothing shows that it sends the same file");
        m_version.requireSame(Version::of(reply, range.fileSize.value_or(sizeBound())));
        // Some caches send all of a file that they do not hold yet.
        if (isWhole && offset > mostSkipped)
            throw TransientError("the server no longer honours range requests");
        if (range.first > offset || range.first + range.length <= offset ||
            offset - range.first > mostSkipped)
            throw PermanentError(fmt::format("the server sent the range {} when asked for offset {}",
                                             inQuotes(reply.header("content-range")), offset));
        return range;
    }

    std::shared_ptr<const Resource> m_resource;
    Version m_version;
};

} // namespace

ByteSourcePtr rangedSource(std::shared_ptr<const Resource> resource, Version version) {
    return std::make_shared<RangedSource>(std::move(resource), std::move(version));
}

} // namespace tg::http
