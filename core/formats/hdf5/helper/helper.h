#pragma once

#include "core/formats/hdf5/helper/channel.h"
#include "core/os/child_process.h"

namespace tg {
class Job;
}

namespace tg::hdf5 {

/// A request, and what the helper may need to fulfil it.
struct HelperRequest {
    wire::Request request;
    /// Of the request's file, if the helper can read that directly.
    std::optional<int> descriptor;
    /// Answers the helper's questions. Whatever it throws ends the call.
    std::function<wire::Answer(const wire::Reply&)> answer;
};

/// One process that runs libhdf5, for one thread at a time.
class Helper {
public:
    Helper();

    /// Throws BrokenChannel if the process has died. After any exception it is of no more use.
    wire::Reply run(const HelperRequest& call, const Job& job) const;
    void end();
    /// After `end`: what had become of the process.
    Error fate() const;
    bool gotStuck() const;

private:
    os::ChildProcess m_process;
    os::ProcessExit m_ending;
};

} // namespace tg::hdf5
