#include "core/formats/helper/helper_process.h"

#include "core/io/bytes/file_source.h"
#include "core/os/this_process.h"
#include "core/work/job.h"

#include <filesystem>

namespace tg {
namespace {

/// Most requests end sooner, so that cancelling one seldom costs a new process.
constexpr std::chrono::milliseconds cancelInterval{50};

Error fateOf(const HelperProgram& program, const os::ProcessExit& ending) {
    switch (ending.kind) {
    case os::ProcessExit::Kind::Exited:
        return {ErrorKind::Io,
                fmt::format("the helper {} ended with status {}", inQuotes(program.path()), ending.code)};
    case os::ProcessExit::Kind::OutOfTime:
        return {ErrorKind::Damaged,
                fmt::format("it is damaged: {} got stuck on it, and was stopped", program.library)};
    case os::ProcessExit::Kind::Killed:
        return {ErrorKind::Io,
                fmt::format("the helper that runs {} was killed, maybe for lack of memory", program.library)};
    default:
        return {ErrorKind::Damaged,
                fmt::format("it is damaged: {} crashed on it (signal {})", program.library, ending.code)};
    }
}

} // namespace

std::string HelperProgram::path() const {
    const std::filesystem::path program = os::programPath();
    return (program.parent_path() / TENSORGLASS_HELPER_FOLDER / file).lexically_normal();
}

HelperProcess::HelperProcess(const HelperProgram& program) : m_program(program) {
    if (const int code = m_process.start(program.path()))
        fail(ErrorKind::Io, "cannot start the helper {}: {}", inQuotes(program.path()), systemReason(code));
}

void HelperProcess::talk(const Conversation& conversation, const Job& job) {
    const os::Channel channel(m_process.socket(), [&](os::Direction direction) {
        while (!os::becomesReady(m_process.socket(), direction, cancelInterval))
            job.checkCancelled();
    });
    try {
        conversation(channel);
    } catch (const os::BrokenChannel&) {
        const os::ProcessExit ending = m_process.end();
        m_hasCrashed = ending.kind != os::ProcessExit::Kind::OutOfTime;
        throw fateOf(m_program, ending);
    }
}

} // namespace tg
