#include "core/formats/arrow/arrow_helper.h"

#include "core/formats/arrow/arrow.h"
#include "core/io/bytes/file_source.h"
#include "core/io/bytes/held_descriptor.h"
#include "core/os/file.h"
#include "core/work/runtime.h"

#include <QHashFunctions>
#include <QScopedValueRollback>

namespace tg::columnar {
namespace {

constexpr HelperProgram program{"tensorglass-arrow", "Apache Arrow"};

/// It lasts while any file is open, so that closing the last one frees what the helpers keep.
std::shared_ptr<HelperPool> sharedHelpers() {
    static std::mutex mutex;
    static std::weak_ptr<HelperPool> current;
    const std::scoped_lock lock(mutex);
    std::shared_ptr<HelperPool> pool = current.lock();
    if (!pool)
        current = pool = std::make_shared<HelperPool>(arrowHelper());
    return pool;
}

} // namespace

HelperProgram arrowHelper() {
    if (!hasApacheArrow())
        fail(ErrorKind::Unsupported,
             "Parquet and Arrow files need Apache Arrow, and this build of Tensorglass "
             "was made without it; see docs/install.md");
    return program;
}

Frame Frame::from(const os::Channel& channel) {
    Bytes frame;
    channel.receive([&](int64_t length) { return (frame = Bytes::allocate(length)).writable(); });
    const auto kind = Unpacker(frame.text()).take<Reply>();
    return {kind, frame.part(sizeof(int64_t), frame.size() - int64_t{sizeof(int64_t)})};
}

const Bytes& Frame::answer() const {
    if (kind == Reply::Answer)
        return content;
    struct Failure {
        ErrorKind kind{};
        std::string message;
        auto members() { return std::tie(kind, message); }
    };
    const auto failure = unpacked<Failure>(content);
    // Its words may come from a file, and some of Arrow's end in a line break.
    const std::string_view words = failure.message;
    throw Error(std::clamp(failure.kind, ErrorKind::Unrecognised, ErrorKind::Internal),
                printable(words.substr(0, words.find_last_not_of(".\n ") + 1)));
}

ServedFile::ServedFile(ByteSourcePtr bytes, Container container, Job& job)
    : m_bytes(std::move(bytes)), m_identity{newSerial(), container, m_bytes->size(job)},
      m_helpers(sharedHelpers()) {}

Bytes ServedFile::ask(Task task, Request request, bool mustTakeTurns, Job& job) const {
    request.file = m_identity.file;
    request.container = m_identity.container;
    request.fileSize = m_identity.fileSize;
    // A compressed buffer of Arrow IPC has no pages, so one that is dropped must be read from its start
    // again.
    const int64_t share = mustTakeTurns && request.container != Container::Parquet ? 4 : 16;
    request.bytesKept = std::max(job.runtime().memoryBudget() / share, 16 * MiB);
    const HelperPool::Topic topic{qHashMulti(0, request.file, request.column, request.group),
                                  mustTakeTurns ? std::optional(request.first) : std::nullopt};
    Frame reply;
    bool wasReadDirectly = false;
    const auto converse = [&](const os::Channel& channel) {
        const HeldDescriptor held(*m_bytes);
        // A file that may be written in place must pass through the source, which notes what it gave.
        const std::optional<int> descriptor = m_bytes->hints().revocable ? std::nullopt : held.number();
        wasReadDirectly = descriptor.has_value();
        channel.send(packed(task, request), descriptor);
        // Whoever holds the cache's memory may be waiting for this helper, so this must not wait for them.
        const QScopedValueRollback exempt(reservationsHeld, reservationsHeld + 1);
        while ((reply = Frame::from(channel)).kind == Reply::WantedBytes) {
            Unpacker wanted = reply.unpacker();
            const auto offset = wanted.take<int64_t>();
            const auto length = wanted.take<int64_t>();
            m_bytes->require(offset, length, "a part of it");
            channel.send(m_bytes->fetch(offset, length, job).text());
        }
    };
    const auto outcome = attempt([&] { m_helpers->talk(topic, converse, job); });
    // The helper has read behind the source's back. Reading nothing throws if the file has changed.
    if (wasReadDirectly)
        m_bytes->readSome(0, {}, job);
    return outcome ? reply.answer() : throw outcome.error();
}

} // namespace tg::columnar

bool tg::hasApacheArrow() {
    return os::statusOf(columnar::program.path()).has_value();
}
