#include "tests/support/files.h"
#include "tests/ui/driver.h"
#include "tests/ui/suites.h"

#include <QTest>

#include <filesystem>

namespace tg::test {

class LargeFolderTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void theViewFollowsTheListingAndThenTheDisk() {
        const Scratch scratch;
        const std::string picture = readFile(fixture("picture_folder/classes/Z/10.PNG"));
        for (int number = 0; number < 2400; ++number)
            scratch.write(fmt::format("set/train/{:02}/{}.png", number / 100, number), picture);
        Driver user;
        const auto shows = [&](int64_t count) {
            const ArrayPtr& array = user.window().shown().array;
            return array && array->name == "train/images" && array->shape[0] == count;
        };
        user.drop({scratch.path("set")});
        user.waitUntil([&] { return shows(2400); }, "the whole listing");
        user.waitUntilIdle();
        QCOMPARE(user.view(), "Gallery");
        QVERIFY(user.window().shown().array->omission.empty());
        QVERIFY(user.treeRows().join(u'\n').contains("train | 2,400 rows"));

        std::filesystem::remove(scratch.path("set/train/00/0.png"));
        user.waitUntil([&] { return shows(2399); }, "the reload");
    }
};

const bool hasLargeFolderTest = addSuite<LargeFolderTest>();

} // namespace tg::test

#include "large_folder_test.moc"
