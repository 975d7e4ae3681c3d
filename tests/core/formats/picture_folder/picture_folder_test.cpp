#include "core/engine/pictures.h"
#include "core/io/output/protected_files.h"
#include "core/io/stores/disk_state.h"
#include "core/source/growing_source.h"
#include "tests/core/formats/picture_folder/made_sets.h"

#include <filesystem>
#include <thread>

namespace tg::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class PictureFolder : public MadeSet {
protected:
    Texts namesWith(const Texts& pictures) {
        std::filesystem::remove_all(m_scratch.path("set"));
        addPictures(pictures);
        open();
        return names();
    }
};

TEST_F(PictureFolder, WrappersAreNoClasses) {
    EXPECT_THAT(namesWith({"b.JPG", "a.png", ".hidden.png", ".cache/c.png"}), ElementsAre("images", "paths"));
    EXPECT_THAT(column("paths"), ElementsAre("a.png", "b.JPG"));
    EXPECT_THAT(namesWith({"images/1.png"}), ElementsAre("images", "paths"));
    EXPECT_THAT(namesWith({"cat/1.png"}), ElementsAre("images", "paths", "labels"));
    namesWith({"data/pets/cat/1.png", "data/pets/dog/deep/1.png"});
    EXPECT_THAT(column("labels"), ElementsAre("cat", "dog"));
    add("one.tar", tarOfFiles({{"holiday/1.png", somePicture()}, {"holiday/2.png", somePicture()}}));
    open("one.tar");
    EXPECT_THAT(names(), ElementsAre("images", "paths"));
}

TEST_F(PictureFolder, SplitsShareTheirClassesAndAreTables) {
    EXPECT_THAT(namesWith({"train/ant/1.png", "train/zebu/1.png", "Valid/zebu/1.png", "test/unknown/1.png"}),
                ElementsAre("train/images", "train/paths", "train/labels", "Valid/images", "Valid/paths",
                            "Valid/labels", "test/images", "test/paths"));
    EXPECT_EQ(readWhole(*m_source->require("Valid/labels", m_job)).textAt(0), "1");
    EXPECT_EQ(m_source->require("train", m_job)->shape, (Shape{2, 3}));
    EXPECT_THAT(namesWith({"images/train2017/1.png", "images/val2017/1.png", "cover.png"}),
                testing::UnorderedElementsAre("train2017/images", "train2017/paths", "val2017/images",
                                              "val2017/paths", "images", "paths"));
}

TEST_F(PictureFolder, AClassMayBeNamedLikeASplitOrAMask) {
    namesWith({"bus/1.png", "train/1.png"});
    EXPECT_THAT(column("labels"), ElementsAre("bus", "train"));
    namesWith({"test_tube/1.png", "train_station/1.png"});
    EXPECT_THAT(column("labels"), ElementsAre("test_tube", "train_station"));
    namesWith({"mask/1.png", "no_mask/1.png"});
    EXPECT_THAT(column("labels"), ElementsAre("mask", "no_mask"));
}

TEST_F(PictureFolder, NamesNeedNotBeUtf8) {
    addPictures({"mask/1.png", "no_mask/1.png", "1.png"});
    const std::string folder = m_scratch.path("set") + "/\xe9t\xe9";
    std::filesystem::create_directory(folder);
    std::filesystem::rename(m_scratch.path("set/1.png"), folder + "/\xff.png");
    open();
    EXPECT_THAT(column("labels"), ElementsAre("mask", "no_mask", "\xe9t\xe9"));
    EXPECT_EQ(pictureFileAt(*m_source->require("images", m_job), 2, m_job).text(), somePicture());
    std::filesystem::remove_all(folder); // Qt cannot.
}

TEST_F(PictureFolder, MasksPairByName) {
    namesWith({"images/a.jpg", "images/b.jpg", "images/img_3.jpg", "masks/a_mask.png", "masks/mask_3.png",
               "masks/z.png"});
    EXPECT_THAT(column("masks"), ElementsAre("masks/a_mask.png", "-", "masks/mask_3.png"));
    EXPECT_TRUE(m_source->require("masks", m_job)->pictures()->areMasks);
    EXPECT_THAT(problems(), HasSubstr("1 file that no picture goes with by name, such as 'z.png'"));
    for (const Texts& layout : {Texts{"images/train/1.jpg", "labels/train/1.png"},
                                Texts{"train/img/1.jpg", "train/annotations/trimaps/1.png"},
                                Texts{"train/1.jpg", "train_masks/1_mask.gif"}}) {
        EXPECT_THAT(namesWith(layout), ElementsAre("train/images", "train/paths", "train/masks"));
        EXPECT_THAT(column("train/masks"), ElementsAre(layout[1]));
    }
}

TEST_F(PictureFolder, AMaskInDoubtGoesWithNoPicture) {
    namesWith({"images/cat/1.jpg", "images/dog/1.jpg", "images/dog/2.jpg", "masks/1.png", "masks/2.png"});
    EXPECT_THAT(column("masks"), ElementsAre("-", "-", "masks/2.png"));
    namesWith({"images/cat/1.jpg", "images/dog/2.jpg", "masks/cat/1.png", "masks/cat/2.png"});
    EXPECT_THAT(column("masks"), ElementsAre("masks/cat/1.png", "-"));
    EXPECT_THAT(problems(), HasSubstr("'cat/2.png'"));
    EXPECT_THAT(namesWith({"images/train/1.jpg", "masks/test/1.png"}),
                ElementsAre("train/images", "train/paths"));
}

TEST_F(PictureFolder, RowsThatFindNoPictureAreReported) {
    addPictures({"a/1.png", "a/2.png", "b/1.png", "b/3.png"});
    add("metadata.csv", "image_id,size\n3,30\n1,10\n");
    open();
    EXPECT_THAT(column("size"), ElementsAre("-", "-", "-", "30"));
    EXPECT_THAT(problems(), HasSubstr("1 row whose name fits no picture or several, such as '1'"));

    add("metadata.csv", "file_name,size\n3.png,1\n./a/2.png,20\nb\\1.png,30\nb/1.png,31\n");
    open();
    EXPECT_THAT(column("size"), ElementsAre("-", "20", "30", "-"));
    EXPECT_THAT(problems(), HasSubstr("1 row for a picture that has one already, such as 'b/1.png'"));
}

TEST_F(PictureFolder, EachFolderMayHaveItsOwnMetadata) {
    addPictures({"a/1.png", "b/1.png"});
    add("a/metadata.jsonl", R"({"file_name": "1.png", "text": "one", "labels": 5})");
    add("b/metadata.csv", "file_name,text\n1.png,two\n");
    open();
    EXPECT_THAT(column("text"), ElementsAre("one", "two"));
    EXPECT_THAT(column("labels"), ElementsAre("a", "b"));
    EXPECT_THAT(column("labels (2)"), ElementsAre("5", "-"));
}

TEST_F(PictureFolder, OtherFilesAreListedOrCounted) {
    addPictures({"train/1.png", "train/2.png", "train/3.png", "train/4.png", "train/5.png"});
    add("labels/1.txt", "0 0.5 0.5 0.25 0.25\n");
    add("train.csv", "name,size\nx,1\n");
    add("README.md", "Hello");
    add("extra.npy", "damaged");
    open();
    EXPECT_EQ(m_source->passedOver(), (FileKinds{{".md", 1}, {".txt", 1}}));
    EXPECT_TRUE(m_source->require("extra", m_job)->problem());
    EXPECT_EQ(m_source->require("train", m_job)->shape, (Shape{5, 2}));
    EXPECT_THAT(names(), testing::Contains(testing::EndsWith("/size")));
}

TEST_F(PictureFolder, FiguresBesideTensorsDoNotMakeOne) {
    add("weights.npy", "damaged");
    addPictures({"loss.png", "accuracy.png"});
    open();
    EXPECT_EQ(m_source->find("images", m_job), nullptr);
}

TEST_F(PictureFolder, AFewPlainTiffsKeepTheirNames) {
    for (const char* name : {"a.tif", "b.tif"})
        add(name, readFile(fixture("picture_folder/classes/a/deep/0.tif")));
    open();
    EXPECT_THAT(names(), ElementsAre("a.tif", "b.tif"));
    EXPECT_THAT(column("images"), ElementsAre("a.tif", "b.tif"));
}

TEST_F(PictureFolder, AFileThatHasGoneOrChangedSpoilsOnlyItself) {
    namesWith({"1.png", "2.png", "3.png"});
    std::filesystem::remove(m_scratch.path("set/1.png"));
    std::this_thread::sleep_for(std::chrono::milliseconds(20)); // Times on disk move in ticks.
    addPictures({"3.png"});
    EXPECT_THAT(errorOf([&] { m_source->require("images[2]", m_job); }), isError(ErrorKind::Io, "changed"));
    EXPECT_THAT(errorOf([&] { m_source->require("images[0]", m_job); }), isError(ErrorKind::Io, "'1.png'"));
    EXPECT_EQ(m_source->require("images[1]", m_job)->shape, (Shape{3, 4, 3}));
    EXPECT_THAT(errorOf([&] { requireUnprotected(m_scratch.path("set/3.png"), m_job); }),
                isError(ErrorKind::Usage, "refusing to overwrite"));
}

TEST_F(PictureFolder, ALargeOneOpensBeforeItIsListed) {
    for (int number = 0; number < 2400; ++number)
        add(fmt::format("{}/{:02}/{}.png", number < 2300 ? "train" : "test", number / 100, number), "");
    open();
    const Texts whole = column("train/paths");
    open({}, Listed::Lazily);
    const ArrayPtr first = m_source->firstUseful(m_job);
    ASSERT_TRUE(m_source->traits().isListedLazily);
    EXPECT_THAT(column("train/paths"), testing::ElementsAreArray(whole.data(), 2100));
    EXPECT_NE(first->omission, "");
    EXPECT_THAT(problems(), HasSubstr("not all of its files have been listed"));

    TestJob cancelled;
    cancelled.cancel();
    EXPECT_THAT(errorOf([&] { m_source->index(cancelled); }), isError(ErrorKind::Cancelled));
    const ArrayPtr all = wholeArray(*m_source, first, m_job);
    EXPECT_EQ(all->shape, Shape{2300});
    EXPECT_EQ(all->omission + problems(), "");
    EXPECT_GT(m_source->revision(m_job), 0);
    EXPECT_FALSE(m_source->traits().isListedLazily);
    EXPECT_EQ(column("test/labels").at(0), "23");
}

TEST_F(PictureFolder, ItsFoldersTellOfANewFile) {
    addPictures({"a/1.png"});
    const std::optional<DiskState> state = diskStateOf(m_scratch.path("set"), m_job);
    ASSERT_TRUE(state);
    EXPECT_TRUE(hasSameNames(*state, m_job));
    std::this_thread::sleep_for(std::chrono::milliseconds(20)); // Times on disk move in ticks.
    addPictures({"a/2.png"});
    EXPECT_FALSE(hasSameNames(*state, m_job));
}

} // namespace
} // namespace tg::test
