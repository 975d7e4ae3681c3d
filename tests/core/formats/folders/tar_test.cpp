#include "core/io/stores/tar_store.h"
#include "core/io/stores/tar_walker.h"
#include "tests/support/files.h"
#include "tests/support/made.h"
#include "tests/support/reading.h"

#include <gmock/gmock.h>

#include <numeric>

namespace tg::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string tarHeader(std::string_view name, std::string_view size, char type, std::string_view target = {}) {
    std::string header(512, '\0');
    header.replace(0, name.size(), name).replace(124, size.size(), size).replace(148, 8, 8, ' ');
    header.replace(157, target.size(), target).replace(257, 5, "ustar");
    header[156] = type;
    const int sum = std::accumulate(header.begin(), header.end(), 0,
                                    [](int all, unsigned char byte) { return all + byte; });
    return header.replace(148, 6, fmt::format("{:06o}", sum));
}

std::string tarMember(std::string_view name, std::string data, char type = '0') {
    const std::string header = tarHeader(name, fmt::format("{:o}", data.size()), type);
    data.resize(divideUp(std::ssize(data), 512) * 512);
    return header + data;
}

class Tar : public testing::Test {
protected:
    static std::shared_ptr<const TarStore> storeOf(const std::string& bytes) {
        return tarStore(memorySource(Bytes::from(bytes)));
    }
    std::string contents(const Store& store, const std::string& key) {
        return std::string(store.readWhole(key, MiB, m_job).value_or(Bytes::from("absent")).text());
    }

    const std::string m_end = std::string(1024, '\0');
    TestJob m_job;
};

TEST_F(Tar, KeepsItsOrderAndGivesANameToTheLastThatHasIt) {
    const auto tar = storeOf(tarMember("./z.txt", "old") + tarHeader("hard", "0", '1', "./z.txt") +
                             tarMember("/d/a", "a") + m_end + tarMember("z.txt", "new") + m_end);
    EXPECT_THAT(tar->keys(m_job), ElementsAre("z (replaced).txt", "hard", "d/a", "z.txt"));
    EXPECT_THAT(tar->namesIn("d/", m_job), ElementsAre("a"));
    EXPECT_EQ(contents(*tar, "z.txt"), "new");
    EXPECT_EQ(contents(*tar, "hard"), "old");
    EXPECT_EQ(contents(*tar, "z (replaced).txt"), "old");
    EXPECT_THAT(tar->problems(m_job), testing::IsEmpty());
}

TEST_F(Tar, FollowsLinksOnlyInsideItself) {
    const auto tar =
        storeOf(tarHeader("d/early", "0", '2', "../late") + tarHeader("out", "0", '2', "../late") +
                tarHeader("loop", "0", '2', "loop") + tarMember("late", "x") + m_end);
    EXPECT_EQ((*tar->members(0, 1, m_job).at(0).bytes)->peek(0, 9, m_job), "x");
    for (const char* key : {"out", "loop"})
        EXPECT_THAT(errorOf([&] { tar->open(key, m_job); }).message(), HasSubstr("no file in the tar"));
}

TEST_F(Tar, TakesSizesInBinaryAndFromPax) {
    const std::string data = tarMember("", "abc").substr(512);
    const auto tar =
        storeOf(tarHeader("binary", {"\x80\0\0\0\0\0\0\0\0\0\0\3", 12}, '0') + data +
                tarMember("pax", "10 size=2\n", 'x') + tarHeader("stated", "0", '0') + data + m_end);
    EXPECT_EQ(contents(*tar, "binary"), "abc");
    EXPECT_EQ(contents(*tar, "stated"), "ab");
}

TEST_F(Tar, ReportsEveryCutAndKeepsWhatPrecedesIt) {
    const std::string whole = tarMember("a", "first") + tarMember("long", repeated("n", 200), 'L') +
                              tarMember("b", repeated("x", 600));
    for (size_t size = 1024; size <= whole.size(); size += 64) {
        const auto tar = storeOf(whole.substr(0, size));
        EXPECT_EQ(contents(*tar, "a"), "first");
        ASSERT_EQ(tar->problems(m_job).size(), 1U) << size;
        EXPECT_EQ(tar->problems(m_job)[0].kind(), ErrorKind::Truncated);
    }
}

TEST_F(Tar, ReportsDamageBetweenMembers) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {replaced(tarMember("b", "x"), "b", "c"), "no valid header at offset 1024"},
        {std::string(512, '\0') + tarMember("b", "x"), "all zeros"},
        {std::string(5 * MiB, '\0'), "unfinished download"},
        {tarMember("pax", "99 path=x\n", 'x') + tarMember("b", "x"), "does not parse"},
        {tarHeader("pax", "77777777777", 'x'), "over the limit"},
        {tarMember("pax", "11 size=-1\n", 'x') + tarMember("b", "x"), "no valid size"}};
    for (const auto& [rest, words] : cases) {
        const auto tar = storeOf(tarMember("a", "first") + rest + m_end);
        EXPECT_THAT(tar->keys(m_job), ElementsAre("a"));
        EXPECT_THAT(tar->problems(m_job).at(0).message(), HasSubstr(words));
    }
}

TEST_F(Tar, IsListedInFewReadsAndOnlyAsFarAsAsked) {
    std::string bytes;
    for (int i = 0; i < 4000; ++i)
        bytes += tarMember(std::to_string(i), "data");
    const auto file = std::make_shared<CountingSource>(Bytes::from(bytes + m_end));
    const auto tar = tarStore(file);
    EXPECT_EQ(tar->members(2, 3, m_job).at(2).name, "4");
    EXPECT_LT(file->bytesRead, 32 * KiB);
    EXPECT_EQ(tar->members(3998, 9, m_job).size(), 2U);
    EXPECT_LT(file->reads, 30);
}

TEST_F(Tar, SharesTheLimitOfMembersWithTheArchivesAroundIt) {
    const auto outer = storeOf(tarMember("a", "x") + m_end);
    const auto inner = [&](const char* key) {
        return tarStore(memorySource(Bytes::from(tarMember("a", "x") + m_end)),
                        MemberTally(outer.get(), key));
    };
    outer->tally().require(limits::folderFiles - 1);
    EXPECT_EQ(inner("one")->keys(m_job).size(), 1U);
    EXPECT_EQ(inner("one")->keys(m_job).size(), 1U);
    EXPECT_THAT(errorOf([&] { inner("two")->keys(m_job); }).message(),
                HasSubstr("limit of 5,000,000 members"));
}

} // namespace
} // namespace tg::test
