#include "core/io/bytes/file_source.h"
#include "core/io/bytes/held_descriptor.h"
#include "core/io/stores/store.h"
#include "tests/support/files.h"
#include "tests/support/reading.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <thread>

namespace tg::test {
namespace {

class Descriptors : public testing::Test {
protected:
    void fillPool() const {
        const std::string path = m_scratch.write("other", "x");
        std::vector<ByteSourcePtr> others(descriptorPoolSize());
        for (ByteSourcePtr& other : others)
            other = openFile(path);
    }
    /// A file's times move in ticks of the system's clock.
    static void letTimePass() { std::this_thread::sleep_for(std::chrono::milliseconds(25)); }

    Scratch m_scratch;
    TestJob m_job;
};

TEST_F(Descriptors, AFileIsOpenedAgainOnlyIfItIsTheSame) {
    std::vector<ByteSourcePtr> files;
    for (const char* name : {"same", "replaced", "rewritten", "deleted"})
        files.push_back(openFile(m_scratch.write(name, "old")));
    fillPool();
    letTimePass();
    std::filesystem::rename(m_scratch.write("new", "new"), m_scratch.path("replaced"));
    const auto written = std::filesystem::last_write_time(m_scratch.path("rewritten"));
    std::filesystem::last_write_time(m_scratch.write("rewritten", "new"), written);
    std::filesystem::remove(m_scratch.path("deleted"));
    EXPECT_EQ(files[0]->peek(0, 3, m_job), "old");
    for (const ByteSourcePtr& file : std::span(files).subspan(1))
        EXPECT_EQ(errorOf([&] { file->peek(0, 3, m_job); }).kind(), ErrorKind::Changed);
}

TEST_F(Descriptors, OneThatWasHandedOutStaysOpen) {
    const ByteSourcePtr first = openFile(m_scratch.write("first", "1"));
    const ByteSourcePtr second = openFile(m_scratch.write("second", "22"));
    const HeldDescriptor held(*first);
    const int pinned = second->descriptor().value_or(-1);
    fillPool();
    EXPECT_EQ(os::statusOf(held.number().value_or(-1)).value_or(os::FileStatus{}).size, 1);
    EXPECT_EQ(os::statusOf(pinned).value_or(os::FileStatus{}).size, 2);
}

TEST_F(Descriptors, AFileThatIsReadLateMustBeAsOldAsTheListing) {
    m_scratch.write("a", "old");
    m_scratch.write("b", "old");
    const StorePtr folder = folderStore(m_scratch.path());
    folder->keys(m_job);
    letTimePass();
    m_scratch.write("b", "new");
    EXPECT_EQ(folder->readWhole("a", KiB, m_job).value_or(Bytes()).text(), "old");
    EXPECT_EQ(errorOf([&] { folder->readWhole("b", KiB, m_job); }).kind(), ErrorKind::Changed);
}

} // namespace
} // namespace tg::test
