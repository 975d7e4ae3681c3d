#pragma once

#include "core/base/error.h"
#include "core/os/channel.h"
#include "core/os/child_process.h"

namespace tg {

class Job;

/// A program of ours that runs a fragile library.
struct HelperProgram {
    std::string_view file;    ///< In the folder of the helpers.
    std::string_view library; ///< As messages call it.

    std::string path() const;
};

/// What the program says to a helper, and hears from it, for one request.
using Conversation = std::function<void(const os::Channel&)>;

/// One process of such a program, for one thread at a time.
class HelperProcess {
public:
    explicit HelperProcess(const HelperProgram& program);

    /// If the process dies, this throws what became of it. After any exception it is of no more use.
    void talk(const Conversation& conversation, const Job& job);
    /// It died of something that an earlier request may have brought about.
    bool hasCrashed() const { return m_hasCrashed; }

private:
    HelperProgram m_program;
    os::ChildProcess m_process;
    bool m_hasCrashed = false;
};

} // namespace tg
