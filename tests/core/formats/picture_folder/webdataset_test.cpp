#include "tests/core/formats/picture_folder/made_sets.h"

namespace tg::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class WebDataset : public MadeSet {
protected:
    std::string formatOf(const Texts& members) {
        Files files;
        for (const std::string& name : members)
            files.emplace_back(name, "1");
        add("one.tar", tarOfFiles(files));
        open("one.tar");
        return m_source->format();
    }

    static std::string shardOf(int first, int count) {
        Files files;
        for (int number = first; number < first + count; ++number) {
            for (const char* suffix : {"cls", "png", "txt"})
                files.emplace_back(fmt::format("{}.{}", number, suffix), std::to_string(number));
        }
        return tarOfFiles(files);
    }
};

TEST_F(WebDataset, IsToldFromOtherTars) {
    EXPECT_EQ(formatOf({"a.jpg", "a.cls"}), "webdataset");
    EXPECT_EQ(formatOf({"a.jpg", "a.txt", "b.jpg", "b.txt"}), "webdataset");
    EXPECT_EQ(formatOf({"1.flac", "1.json", "2.flac", "2.json"}), "webdataset");
    EXPECT_EQ(formatOf({"cat/1.jpg", "dog/1.jpg"}), "pictures");
    EXPECT_EQ(formatOf({"cat.1.jpg", "cat.2.jpg", "dog.1.jpg", "dog.2.jpg"}), "pictures");
    EXPECT_EQ(formatOf({"cat/1.jpg", "cat/1.xml", "dog/2.jpg", "dog/2.xml"}), "pictures");
    EXPECT_EQ(formatOf({"train.json", "train.npy", "test.json", "test.npy"}), "tar");
    EXPECT_EQ(formatOf({"step1.json", "step1.pt", "step2.json", "step2.pt"}), "tar");
}

TEST_F(WebDataset, ABadMemberIsNamed) {
    add("one.tar",
        tarOfFiles(
            {{"1.cls", " +7\n"}, {"1.id", "7"}, {"2.cls", "-2"}, {"2.id", "7x"}, {"LICENSE", "Free"}}));
    open("one.tar");
    EXPECT_THAT(column("cls"), ElementsAre("7", "-2"));
    EXPECT_THAT(errorOf([&] { column("id"); }), isError(ErrorKind::Damaged, "2.id: it holds '7x'"));
    EXPECT_EQ(m_source->passedOver(), (FileKinds{{"other", 1}}));
}

TEST_F(WebDataset, ALateFieldOfAnotherTypeIsRefused) {
    Files files;
    for (int number = 0; number < 200; ++number) {
        files.emplace_back(fmt::format("{}.cls", number), "1");
        files.emplace_back(fmt::format("{}.json", number),
                           number < 199 ? R"({"a": 1, "b": 2})" : R"({"a": 1.5})");
    }
    add("one.tar", tarOfFiles(files));
    open("one.tar");
    EXPECT_THAT(errorOf([&] { column("json/a"); }), isError(ErrorKind::Unsupported, "199.json"));
    EXPECT_EQ(column("json/b").back(), "-");
}

TEST_F(WebDataset, ADamagedShardSpoilsOnlyItself) {
    add("val/0.tar", shardOf(0, 1));
    add("val/1.tar", "not found");
    add("val/2.tar", shardOf(1, 2).substr(0, 3 * KiB + 100));
    add("val/10.tar", shardOf(3, 1));
    open();
    EXPECT_THAT(column("val/cls"), ElementsAre("0", "1", "3"));
    EXPECT_THAT(problems(),
                testing::AllOf(HasSubstr("val/1.tar"), HasSubstr("val/2.tar: the tar is truncated")));
    EXPECT_NE(m_source->require("val/png", m_job)->omission, "");
}

TEST_F(WebDataset, LazyOrNotNoSampleIsCutInTwo) {
    add("0.tar", shardOf(0, 2000));
    add("1.tar", shardOf(2000, 1));
    for (const auto& [key, count] : {std::pair("", 2001), std::pair("0.tar", 2000)}) {
        open(key, Listed::Lazily);
        ASSERT_TRUE(m_source->traits().isListedLazily);
        EXPECT_LT(std::ssize(column("key")), 2000);
        EXPECT_NE(problems(), "");
        m_source->index(m_job);
        EXPECT_EQ(std::ssize(column("key")), count);
        EXPECT_EQ(column("key"), column("txt"));
        EXPECT_EQ(column("key"), column("cls"));
        EXPECT_EQ(problems(), "");
    }
}

} // namespace
} // namespace tg::test
