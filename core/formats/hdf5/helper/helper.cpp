#include "core/formats/hdf5/helper/helper.h"

#include "core/io/bytes/file_source.h"
#include "core/os/this_process.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <filesystem>

namespace tg::hdf5 {
namespace {

/// The helper ends itself if it loops. This is for one that is stopped, or blocked.
constexpr std::chrono::seconds patience{120};
/// Most requests end sooner, so that cancelling one seldom costs a new process.
constexpr std::chrono::milliseconds cancelInterval{50};

std::string helperPath() {
    const std::filesystem::path program = os::programPath();
    return (program.parent_path() / TENSORGLASS_HELPER_FOLDER / "tensorglass-hdf5").lexically_normal();
}

} // namespace

Helper::Helper() {
    if (const int code = m_process.start(helperPath()))
        fail(ErrorKind::Io, "cannot start the HDF5 helper {}: {}", inQuotes(helperPath()),
             systemReason(code));
}

wire::Reply Helper::run(const HelperRequest& call, const Job& job) const {
    const Channel channel(m_process.socket(), [&](os::Direction direction) {
        for (int64_t round = 0; !os::becomesReady(m_process.socket(), direction, cancelInterval); ++round) {
            job.checkCancelled();
            if (round > patience / cancelInterval)
                fail(ErrorKind::Io, "the HDF5 helper has not answered for {} seconds", patience.count());
        }
    });
    channel.send(call.request, call.descriptor);
    while (true) {
        wire::Reply reply;
        channel.receive(reply);
        if (reply.interruption_case() == wire::Reply::INTERRUPTION_NOT_SET || reply.has_failure())
            return reply;
        channel.send(call.answer(reply));
    }
}

void Helper::end() {
    m_ending = m_process.end();
}

bool Helper::gotStuck() const {
    return m_ending.kind == os::ProcessExit::Kind::OutOfTime;
}

Error Helper::fate() const {
    switch (m_ending.kind) {
    case os::ProcessExit::Kind::Exited:
        return {ErrorKind::Io, fmt::format("the HDF5 helper {} ended with status {}", inQuotes(helperPath()),
                                           m_ending.code)};
    case os::ProcessExit::Kind::OutOfTime:
        return {ErrorKind::Damaged, "it is damaged: libhdf5 got stuck on it, and was stopped"};
    case os::ProcessExit::Kind::Killed:
        return {ErrorKind::Io, "the HDF5 helper was killed, maybe for lack of memory"};
    default:
        return {ErrorKind::Damaged,
                fmt::format("it is damaged: libhdf5 crashed on it (signal {})", m_ending.code)};
    }
}

} // namespace tg::hdf5
