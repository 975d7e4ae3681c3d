#pragma once

#include "tests/support/files.h"
#include "tests/support/mirror.h"

#include <map>

// Stand-ins on loopback for the Hugging Face Hub and for S3.
namespace tg::test {

using Files = std::map<std::string, std::string>;
/// Every file below `folder`, with `prefix` before its key.
Files filesIn(const std::string& folder, const std::string& prefix = {});

/// While it lives, none of the user's own logins, keys and endpoints is in the environment, and every service
/// is at `endpoint`.
class CloudEnvironment {
public:
    explicit CloudEnvironment(const std::string& endpoint);
    ~CloudEnvironment();
    CloudEnvironment(const CloudEnvironment&) = delete;
    CloudEnvironment& operator=(const CloudEnvironment&) = delete;

    /// An empty value unsets it.
    void set(const std::string& name, const std::string& value);

    const Scratch home;

private:
    std::map<std::string, std::optional<std::string>> m_before;
};

/// What the two mocks share. Its members may be changed between requests.
class MockService {
public:
    using Fault = std::function<std::optional<MirrorReply>(const MirrorRequest&)>;

    void setFiles(Files files);
    /// It may answer in place of the service.
    void setFault(Fault fault);
    std::atomic<size_t> pageSize = 1000;

protected:
    std::mutex m_mutex;
    Files m_files;
    Fault m_fault;
};

/// How many of its requests have `part` in their target.
int64_t countOf(const Mirror& mirror, const std::string& part);

/// One repository, whatever its name. Files of over 1 KiB lie on another server, and the redirect to that is
/// signed for the range that was asked for, if any was.
class MockHub : public MockService {
public:
    static constexpr const char* commit = "0123456789abcdef0123456789abcdef01234567";

    MockHub();

    const Mirror storage;
    const Mirror server;

private:
    MirrorReply answer(const MirrorRequest& request);
};

/// One bucket, whatever its name. It checks no signature.
class MockBucket : public MockService {
public:
    MockBucket();

    const Mirror server;

private:
    MirrorReply answer(const MirrorRequest& request);
};

} // namespace tg::test
