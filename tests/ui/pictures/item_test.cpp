#include "tests/ui/pictures/made_pictures.h"
#include "tests/ui/suites.h"

#include <QCommandLineParser>
#include <QScrollBar>

namespace tg::test {
namespace {

/// Of many sizes. The fourth is broken.
std::vector<Array> mixedPictures() {
    const auto fileAt = [](int64_t index, Job&) {
        return index == 3 ? "no picture"
                          : flatPng({10 + static_cast<int>(index % 7), 12}, colourOfPicture(index));
    };
    return {madePictures("images", 2000, fileAt), labelsCycling(2000, 2)};
}

ui::ShowAs flagsIn(const QStringList& words) {
    QCommandLineParser parser;
    ui::declareViewFlags(parser);
    parser.parse(QStringList{"tensorglass"} + words);
    return ui::readViewFlags(parser);
}

QString whatIsShown(Driver& user) {
    return QString::fromStdString(user.window().shown().array->name) + " in " + user.view();
}

} // namespace

/// One picture or list, as an array of its own.
class ItemTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void opensFromTheGalleryAndLeadsBackToTheSamePlace() {
        Driver user;
        showMade(user, mixedPictures());
        clickItem(user, gridOf(user), 900);
        const int scrolled = gridOf(user).verticalScrollBar()->value();
        user.press("Return");
        QCOMPARE(whatIsShown(user), "images[900] in Image");
        QCOMPARE(user.colourOfCell(1, 1), colourOfPicture(900));
        QCOMPARE(user.label("itemPath"), "files/900.png");
        const std::weak_ptr decoded = user.window().shown().array;
        user.press(",");
        QCOMPARE(user.colourOfCell(1, 1), colourOfPicture(899));
        user.waitUntilIdle();
        QVERIFY(decoded.expired());

        user.press("Backspace");
        QCOMPARE(whatIsShown(user), "images in Gallery");
        QCOMPARE(gridOf(user).verticalScrollBar()->value(), scrolled);
        QCOMPARE(user.label("sampleTitle"), "Sample 899, class 1");
        QVERIFY(gridOf(user).hasFocus());
        user.clickTab("Image");
        QCOMPARE(whatIsShown(user), "images[899] in Image");
        user.click("nextItem");
        user.press("Ctrl+[");
        QCOMPARE(whatIsShown(user), "images in Gallery");
        user.press("Ctrl+]");
        user.press("F5");
        user.waitUntilIdle();
        QCOMPARE(whatIsShown(user), "images[900] in Image");
        user.clickTab("Gallery");
        QCOMPARE(user.label("sampleTitle"), "Sample 900, class 0");
    }

    void theViewOutlastsStepsAndABrokenPicture() {
        Driver user;
        showMade(user, mixedPictures(), ui::ShowArray{"images[2]"});
        user.clickTab("Table");
        user.click("nextItem");
        QVERIFY(
            user.window().error()->message().starts_with("array 'images[3]': picture 3 ('files/3.png'): "));
        user.click("nextItem");
        QCOMPARE(whatIsShown(user), "images[4] in Table");
        QCOMPARE(user.window().state().slicing().shape(), (Shape{12, 14, 3}));
    }

    void flagsPickAnItem_data() {
        QTest::addColumn<QStringList>("flags");
        QTest::addColumn<QString>("shown");
        QTest::newRow("none") << QStringList() << "images in Gallery";
        QTest::newRow("index") << QStringList{"--slice=12"} << "images[12] in Image";
        QTest::newRow("last") << QStringList{"--array=images", "--slice=-1"} << "images[1999] in Image";
        QTest::newRow("inside") << QStringList{"--slice=12, 2:9, :, 0", "--view=heatmap"}
                                << "images[12] in Heatmap";
        QTest::newRow("view") << QStringList{"--view=image"} << "images[0] in Image";
        QTest::newRow("name") << QStringList{"--array=images[7]"} << "images[7] in Image";
        QTest::newRow("row") << QStringList{"--slice=12", "--view=table"} << "images in Values";
    }

    void flagsPickAnItem() {
        QFETCH(QStringList, flags);
        QFETCH(QString, shown);
        Driver user;
        showMade(user, mixedPictures(), flagsIn(flags));
        QCOMPARE(whatIsShown(user), shown);
        QVERIFY(!user.window().error());
        const QStringList command = user.window().commandLine().words;
        Driver other;
        showMade(other, mixedPictures(), flagsIn(command.mid(2)));
        QCOMPARE(other.window().commandLine().words, command);
    }

    void anIndexPastTheEndIsAnError() {
        for (const char* flag : {"--slice=2000", "--array=images[2000]"}) {
            Driver user;
            showMade(user, mixedPictures(), flagsIn({flag}));
            QVERIFY2(user.window().error().has_value(), flag);
        }
    }

    void anyPictureHasItsTrueColours() {
        std::vector<std::string> files;
        std::vector<QRgb> colours;
        for (const QSize size :
             {QSize(3, 3), QSize(1, 40), QSize(40, 1), QSize(1, 1), QSize(4, 3), QSize(300, 5)}) {
            for (const auto& [format, colour] : {std::pair(QImage::Format_RGB888, qRgb(20, 3, 9)),
                                                 std::pair(QImage::Format_RGBA8888, qRgb(250, 3, 90)),
                                                 std::pair(QImage::Format_Grayscale8, qRgb(5, 5, 5))}) {
                files.push_back(flatPng(size, colour, format));
                colours.push_back(colour);
            }
        }
        Driver user;
        showMade(user, {listedPictures("images", files)}, ui::ShowArray{"images[0]"});
        for (const QRgb colour : colours) {
            QCOMPARE(user.view(), "Image");
            QCOMPARE(user.colourOfCell(0, 0), colour);
            user.click("nextItem");
        }
    }

    void aListOpensAsALine() {
        const auto read = [](const Range& range, Job&) {
            std::vector<Block> lists;
            for (int64_t i = 0; i < range.count; ++i)
                lists.push_back(
                    blockOf(DType::UInt8, {range.at(i) + 2}, std::vector<uint8_t>(range.at(i) + 2, 1)));
            return lists;
        };
        Driver user;
        showMade(user, {Array{"lists", DType::UInt8, {5}, Items{read}}}, flagsIn({"--slice=3"}));
        QCOMPARE(whatIsShown(user), "lists[3] in Line");
        user.click("previousItem");
        QCOMPARE(user.window().shown().array->shape, Shape{4});
        user.click("allItems");
        QCOMPARE(whatIsShown(user), "lists in Table");
        user.clickTab("Line");
        QCOMPARE(whatIsShown(user), "lists[2] in Line");
    }

    void theInspectorNamesClassesColumnsAndZones() {
        Array labels = labelsCycling(2, 2);
        labels.name = "rows/labels";
        labels.categories = std::make_shared<const Categories>(Categories{{0, "cat"}, {1, "<b>dog"}});
        Array times = *arrayOf("rows/when", blockOf<int64_t>(DType::DateTime, {2}, {0, 1}));
        times.timeZone = "Europe/Paris";
        const Array table = tableOf({.name = "rows", .shape = {2}}, {std::make_shared<const Array>(labels),
                                                                     std::make_shared<const Array>(times)});
        Driver user;
        openMade(user, [=] {
            return listedSource(
                {.arrays = {labels, times}, .tables = {std::make_shared<const Array>(table)}});
        });
        for (const auto& [name, fact] :
             {std::pair("rows/labels", "Class names 0 cat 1 <b>dog"),
              std::pair("rows/when", "time zone Europe/Paris"),
              std::pair("rows", "rows 2 columns 2 Columns labels uint8, 2 class names")}) {
            user.window().showSource(ui::sampleLocations()[0], ui::ShowArray{name});
            user.waitUntilIdle();
            QVERIFY2(user.inspector().contains(fact), qPrintable(user.inspector()));
        }
    }
};

namespace {
const bool hasItemTest = addSuite<ItemTest>();
}

} // namespace tg::test

#include "item_test.moc"
