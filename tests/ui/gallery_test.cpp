#include "core/io/codecs/deflate.h"
#include "core/source/listed_source.h"
#include "tests/support/files.h"
#include "tests/support/mirror.h"
#include "tests/support/reading.h"
#include "tests/support/small_datasets.h"
#include "tests/ui/driver.h"
#include "tests/ui/suites.h"
#include "ui/widgets/samples/pixel_canvas.h"
#include "ui/widgets/samples/sample_grid.h"

#include <QAbstractItemModelTester>
#include <QCheckBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QScrollBar>
#include <QTest>
#include <QTreeWidget>

namespace tg::test {
namespace {

QListView& grid(Driver& user) {
    return user.widget<QListView>("samples");
}

/// "INDEX CLASS" for the first samples of a grid.
QStringList captions(const QListView& list, int count) {
    QStringList texts;
    for (int row = 0; row < std::min(count, list.model()->rowCount()); ++row) {
        const QModelIndex index = list.model()->index(row, 0);
        texts
            << (index.data(ui::SampleModel::PlaceRole).toString() + ' ' + index.data().toString()).trimmed();
    }
    return texts;
}

QImage thumbnail(const QListView& list, int row) {
    return list.model()->index(row, 0).data(Qt::DecorationRole).value<QImage>();
}

void clickRow(Driver& user, QAbstractItemView& list, int row, Qt::KeyboardModifiers modifiers = {}) {
    const QModelIndex index = list.model()->index(row, 0);
    list.scrollTo(index);
    QTest::mouseClick(list.viewport(), Qt::LeftButton, modifiers, list.visualRect(index).center());
    user.waitUntilDrawn();
}

void answerFileDialog(Driver& user, const std::string& path) {
    auto& dialog = user.widget<QFileDialog>({});
    dialog.findChild<QLineEdit*>("fileNameEdit")->setText(QString::fromStdString(path));
    static_cast<QDialog&>(dialog).accept();
    user.waitUntilIdle();
}

} // namespace

class GalleryTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void theSampleShowsClassNamesAndFilters() {
        Driver user;
        user.window().showSource(":/sample/fashion-mnist.npz");
        user.waitUntilIdle();
        QCOMPARE(user.view(), "Gallery");
        QCOMPARE(captions(grid(user), 1), QStringList{"0 Ankle boot ✓ 0.90"});
        user.choose("predictions", "None");
        QCOMPARE(captions(grid(user), 3), (QStringList{"0 Ankle boot", "1 Pullover", "2 Trouser"}));
        auto& classes = user.widget<QListView>("classes");
        const QAbstractItemModelTester sampleTester(grid(user).model());
        const QAbstractItemModelTester classTester(classes.model());

        clickRow(user, classes, 2);
        QCOMPARE(captions(grid(user), 3), (QStringList{"2 Trouser", "3 Trouser", "5 Trouser"}));
        QCOMPARE(user.label("sampleTitle"), "Mean of class 1 Trouser");
        user.click("shuffle");
        QVERIFY(captions(grid(user), 3) != (QStringList{"2 Trouser", "3 Trouser", "5 Trouser"}));
        QCOMPARE(captions(grid(user), 400).filter("Trouser").size(), grid(user).model()->rowCount());

        user.type("goTo", "1");
        QCOMPARE(user.label("sampleTitle"), "Sample 1, class 2 Pullover");
        QCOMPARE(user.label("summary"), "Fashion-MNIST · 1,000 samples · 1 selected");
    }

    void keepsItsPlaceThroughAReload() {
        Driver user;
        user.window().showSource(":/sample/fashion-mnist.npz");
        user.waitUntilIdle();
        clickRow(user, grid(user), 300);
        const QString title = user.label("sampleTitle");
        const QModelIndex top = grid(user).indexAt({40, 40});
        QVERIFY(top.row() > 200);
        const SourcePtr old = user.window().shown().source;
        user.press("F5");
        user.waitUntilIdle();
        QVERIFY(user.window().shown().source != old);
        QCOMPARE(grid(user).indexAt({40, 40}).row(), top.row());
        QCOMPARE(user.label("sampleTitle"), title);
    }

    void aDroppedFileFindsItsPartnerAndEmnistStandsUpright() {
        const Scratch scratch;
        scratch.write("emnist-letters-test-images-idx3-ubyte.gz", gzipWhole(idxImages(3)).text());
        Driver user;
        user.drop({scratch.write("EMNIST-LETTERS-TEST-LABELS.IDX1-UBYTE", idxLabels("312"))});
        QCOMPARE(captions(grid(user), 3), (QStringList{"0 c", "1 a", "2 b"}));
        QCOMPARE(thumbnail(grid(user), 2).pixel(1, 0), qRgb(30, 30, 30));

        clickRow(user, grid(user), 2);
        user.choose("detailMode", "Raw values");
        QCOMPARE(user.widget<ui::PixelCanvas>("pixels").textAt(0, 1, true), "30");
    }

    void unequalCountsAreExplainedAndOtherLabelsCanBeChosen() {
        const Scratch scratch;
        scratch.write("train-labels-idx1-ubyte", idxLabels("01"));
        const std::string images = scratch.write("train-images-idx3-ubyte", idxImages(3));
        const Block names = Block::ofStrings({3}, std::array<std::string_view, 3>{"<b>ox", "ant", "ant"});
        Driver user;
        user.drop({writeNpz(scratch.path("more.npz"), {{"kind", names}})});
        user.drop({images});
        QVERIFY(user.label("sampleProblem").contains(QRegularExpression("3 images.*2 labels")));
        user.choose("labels", "more.npz: kind");
        QCOMPARE(captions(grid(user), 2), (QStringList{"0 <b>ox", "1 ant"}));

        const Location gallery = user.window().shown().location;
        user.window().showSource(scratch.path("more.npz"), ui::ShowArray{.array = "kind"});
        user.waitUntilIdle();
        const std::weak_ptr chosen = user.window().shown().array;
        user.window().showSource(gallery);
        user.waitUntilIdle();
        QCOMPARE(captions(grid(user), 2), (QStringList{"0 <b>ox", "1 ant"}));
        while (!user.window().sources().all().empty())
            user.window().sources().close(user.window().sources().all().front().location);
        QTRY_VERIFY_WITH_TIMEOUT(chosen.expired(), 20'000);
    }

    void scrollsWhileEveryReadIsHeldUp() {
        const Scratch scratch;
        const std::string path = scratch.write("file", idxImages(1));
        std::atomic<bool> isHeld = true;
        Driver user;
        user.drop({path});
        const auto decode = [&](Job& job) {
            while (isHeld) {
                job.checkCancelled();
                QThread::msleep(1);
            }
            return blockOf(DType::UInt8, {1000, 8, 8}, std::vector<uint8_t>(64'000, 99));
        };
        const Chunked held{{AxisCuts::every(1000, 60'000), AxisCuts::every(8, 8), AxisCuts::every(8, 8)},
                           [&decode](const Index&, Job&) -> Chunk {
                               return EncodedChunk{0, decode};
                           }};
        const Location location = path;
        user.window().sources().replace(
            location, listedSource({"idx", {{"data", DType::UInt8, {60'000, 8, 8}, held}}}));
        user.window().showSource(location, ui::ShowArray{.view = "gallery"});
        user.waitUntil(
            [&] { return user.view() == "Gallery" && grid(user).verticalScrollBar()->maximum() > 0; },
            "the grid");

        QTest::keyClick(&grid(user), Qt::Key_End);
        grid(user).viewport()->repaint();
        QCOMPARE(grid(user).currentIndex().row(), 59'999);
        QVERIFY(thumbnail(grid(user), 59'999).isNull());
        isHeld = false;
        user.waitUntilIdle();
        QCOMPARE(thumbnail(grid(user), 59'999).pixel(0, 0), qRgb(99, 99, 99));
        QVERIFY(thumbnail(grid(user), 30'000).isNull());
    }

    void plansPreviewsAndWritesBatches() {
        const Scratch scratch;
        scratch.write("in/t10k-images-idx3-ubyte", idxImages(16));
        scratch.write("in/t10k-labels-idx1-ubyte", idxLabels("7210414959069015"));
        Driver user;
        user.drop({scratch.path("in")});
        user.run("batches");
        const QWidget* dialog = user.widget<QLabel>("plan").window();
        user.choose("limit", "Memory budget");
        user.widget<QLineEdit>("batch size").setText("3000");
        QVERIFY(user.label("plan").contains("minimum is 3136 bytes"));
        user.widget<QLineEdit>("batch size").setText("20 KiB");
        QCOMPARE(user.label("plan"), "3 batches of 6 samples (18.4 KiB of images each); the last has 4.");
        user.waitUntilDrawn();
        QCOMPARE(dialog->findChild<ui::PixelCanvas*>()->textAt(0, 0, false), "-0.42");
        QTest::keyClick(&user.widget<QWidget>("batch"), Qt::Key_PageUp);
        QCOMPARE(captions(*dialog->findChild<QListView*>("samples"), 9),
                 (QStringList{"12 9", "13 0", "14 1", "15 5"}));

        user.click("write");
        answerFileDialog(user, scratch.path());
        QCOMPARE(readWhole(scratch.path("00002.npz"), "images").shape, (Shape{4, 28, 28}));
    }

    void downloadsFromAMirrorAfterAStop() {
        const Scratch scratch;
        const Mirror mirror([](const MirrorRequest& request, size_t earlier) {
            MirrorReply reply = fashionReply(request);
            reply.stalls = earlier == 0;
            reply.breaksAfter = reply.stalls ? MiB : reply.breaksAfter;
            return reply;
        });
        Driver user;
        user.run("datasets");
        user.widget<QLineEdit>("mirror").setText(QString::fromStdString(mirror.url()));
        user.widget<QLineEdit>("cacheFolder").setText(QString::fromStdString(scratch.path()));
        clickRow(user, user.widget<QTreeWidget>("catalogue"), 1);
        user.click("fetch");
        user.waitUntil([&] { return user.label("fetchStatus").contains("1 MiB of 25.2 MiB, at"); },
                       "progress");
        user.click("stop");
        user.click("fetch");
        user.waitUntilIdle();
        QCOMPARE(mirror.requests().at(1).from, MiB);
        QCOMPARE(user.label("summary"), "Fashion-MNIST · 60,000 samples");
    }
};

namespace {
const bool hasGalleryTest = addSuite<GalleryTest>();
}

} // namespace tg::test

#include "gallery_test.moc"
