#pragma once

#include "core/formats/open_source.h"
#include "core/formats/ssh/ssh.h"
#include "tests/core/matchers.h"
#include "tests/support/made.h"
#include "tests/support/ssh_server.h"

#include <filesystem>
#include <fstream>
#include <thread>

namespace tg::test {

class Ssh : public testing::Test {
protected:
    ByteSourcePtr fileAt(const std::string& address) {
        const Place place = sshScheme.locate(address, job);
        return place.store->open(place.key, job).bytes;
    }
    std::string contentsAt(const std::string& address) {
        const ByteSourcePtr file = fileAt(address);
        return file->peek(0, file->sizeBound(), job);
    }
    Error refusalOf(const std::string& address) {
        return errorOf([&] { openSource(address, job); });
    }
    StorePtr homeStore() { return folderAt(server.address("/~"), job); }

    static std::string noise(int64_t length, uint64_t seed = 1) {
        Random random(seed);
        std::string bytes(length + 8, '\0');
        for (int64_t at = 0; at < length; at += 8) {
            const uint64_t bits = random.bits();
            std::memcpy(&bytes[at], &bits, 8);
        }
        return bytes.substr(0, length);
    }

    static bool soon(const std::function<bool()>& isTrue) {
        for (int tries = 0; tries < 3000 && !isTrue(); ++tries)
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        return isTrue();
    }

    SshServer server;
    TestJob job;
};

} // namespace tg::test
