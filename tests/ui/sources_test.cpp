#include "core/source/listed_source.h"
#include "tests/ui/driver.h"
#include "tests/ui/made_files.h"
#include "tests/ui/suites.h"

#include <QAbstractItemModelTester>
#include <QDockWidget>
#include <QLabel>
#include <QLineEdit>
#include <QScrollBar>
#include <QTest>
#include <QToolButton>
#include <QTreeView>

#include <filesystem>

namespace tg::test {

class SourcesTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;

    static void openSample(Driver& user) {
        user.window().showSources(ui::sampleLocations());
        user.waitUntilIdle();
    }

private Q_SLOTS:
    void theSampleIsListedWithNothingClipped() {
        Driver user;
        auto& tree = user.widget<QTreeView>("tree");
        const QAbstractItemModelTester tester(tree.model());
        openSample(user);
        QVERIFY(user.treeRows().contains("interference | (24, 192, 256) | float32 | 4.5 MiB"));
        QVERIFY(user.treeRows().contains("labels | (1000,) | uint8 | 1000 B"));
        QCOMPARE(tree.currentIndex().data().toString(), "images");
        QVERIFY(!tree.horizontalScrollBar()->isVisible());
        for (int column = 0; column < 4; ++column) {
            const QModelIndex cell = tree.currentIndex().siblingAtColumn(column);
            QVERIFY(tree.visualRect(cell).width() >= tree.sizeHintForIndex(cell).width());
        }
    }

    void theInspectorDescribesTheArray() {
        Driver user;
        user.drop({fixture("hpt/multichunk.hpt")});
        user.clickInTree("grid");
        user.waitUntilIdle();
        for (const char* fact : {"shape (600, 512)", "min 0 ", "max 599511 ", "mean 299755.5", "codec Gzip",
                                 "chunks 2 × 511 rows", "ratio", "dtype i32", "header kind map"})
            QVERIFY2(user.inspector().contains(fact), qPrintable(user.inspector()));
    }

    void theFilterFindsArraysInEverySource() {
        Driver user;
        openSample(user);
        user.type("filter", "LAB");
        QCOMPARE(user.treeRows(), (QStringList{"fashion-mnist.npz", "labels | (1000,) | uint8 | 1000 B",
                                               "waves.hpt", "no match"}));
        QCOMPARE(user.window().shown().array->name, "labels");
        user.type("filter", "");
        QCOMPARE(user.treeRows().size(), 13);
    }

    void aFolderDroppedOnATextBoxOpensAndSeveralArraysExport() {
        writeCounting(m_scratch, "run/a.npy", {2, 3});
        writeCounting(m_scratch, "run/deep/b.npy", {4});
        Driver user;
        user.drop({m_scratch.path("run")}, &user.widget<QLineEdit>("filter"));
        QCOMPARE(user.text("filter"), "");
        user.window().showSource(user.window().shown().location, ui::ShowArray{.array = "deep/b"});
        user.waitUntilIdle();
        user.clickInTree("a", Qt::ControlModifier);
        user.exportTo(m_scratch.path("both.npz"), "The 2 arrays");
        user.press("Ctrl+W");
        user.drop({m_scratch.path("both.npz")});
        user.clickInTree("a");
        QCOMPARE(user.treeRows(),
                 (QStringList{"both.npz", "deep | 4 values | 16 B", "a | (2, 3) | float32 | 24 B"}));
    }

    void aLongListComesAPageAtATime() {
        Listing listing{.format = "made"};
        for (int i = 0; i < 1200; ++i)
            listing.arrays.push_back(
                *arrayOf(std::to_string(i), Block::ofStrings({}, std::array{std::string_view("x")})));
        Driver user;
        user.drop({writeCounting(m_scratch, "stand-in.npy", {1})});
        user.window().sources().replace(user.window().shown().location, listedSource(std::move(listing)));
        user.waitUntilIdle();
        QCOMPARE(user.treeRows().last(), "700 more…");
        for (int page = 0; page < 2; ++page) {
            user.widget<QTreeView>("tree").scrollToBottom();
            user.waitUntilIdle();
        }
        QCOMPARE(user.treeRows().size(), 1201);
    }

    void anErrorStandsWhereTheResultWould() {
        Driver user;
        user.drop({m_scratch.write("<b>empty.npy", "")});
        QVERIFY(user.label("message").endsWith("<b>empty.npy: the file is empty (0 bytes)."));
        QCOMPARE(user.widget<QLabel>("message").textFormat(), Qt::PlainText);
        QVERIFY(user.inspector().contains("<b>empty.npy"));

        std::string damaged = readFile(fixture("hpt/multichunk.hpt"));
        damaged[5000] ^= 0x55;
        user.drop({m_scratch.write("damaged.hpt", damaged)});
        user.clickInTree("grid");
        QVERIFY2(user.label("message").startsWith("Array 'grid': chunk 0 at offset 30"),
                 qPrintable(user.label("message")));
        user.type("slice", "511:");
        QCOMPARE(user.colourOfCell(0, 0), coloursOf(ColourMap::Viridis).front());
        QVERIFY(!QApplication::activeModalWidget());
    }

    void aChecksumFoundWrongLaterTakesThePictureAway() {
        std::string gz = readFile(fashionMnist("train-images-idx3-ubyte.gz"));
        gz[gz.size() - 6] ^= 1;
        Driver user;
        user.drop({m_scratch.write("flipped.gz", gz)});
        user.waitUntilIdle();
        QVERIFY(user.label("message").contains("checksum does not match"));
    }

    void reloadingKeepsTheSliceThroughABrokenState() {
        Driver user;
        user.drop({writeCounting(m_scratch, "live.npy", {3, 4, 5})});
        user.waitUntilIdle();
        writeCounting(m_scratch, "live.npy", {2, 2});
        user.press("F5");
        user.waitUntilIdle();
        QCOMPARE(user.label("sliceResult"), "→ (2, 2) float32");

        user.type("slice", "::-1, 1");
        m_scratch.write("live.npy", "");
        user.press("F5");
        user.waitUntilIdle();
        const ui::OpenSource& open = user.window().sources().all().front();
        const std::optional<Error> reason = open.error ? open.error : open.staleness;
        QVERIFY(reason && reason->message().find("empty") != std::string::npos);
        writeCounting(m_scratch, "live.npy", {2, 2});
        user.press("F5");
        user.waitUntilIdle();
        QCOMPARE(user.text("slice"), "::-1, 1");
    }

    void aFailedOrCancelledExportLeavesTheOldFile() {
        const std::string huge = m_scratch.write(
            "huge.npy", npyFile("{'descr': '<f4', 'fortran_order': False, 'shape': (1000000, 64, 64)}"));
        std::filesystem::resize_file(huge, std::filesystem::file_size(huge) + 16'384'000'000);
        const std::string old = m_scratch.write("old.csv", "precious");
        Driver user;
        user.drop({huge});
        user.window().startExport(user.window().exportChoices().back(), old);
        user.waitUntil(
            [&] {
                for (QToolButton* cancel : user.window().findChildren<QToolButton*>("cancelJob")) {
                    if (cancel->isVisible())
                        cancel->click();
                }
                return user.window().jobs().running().empty();
            },
            "cancelling");
        QVERIFY(user.banner().contains("cancelled"));
        QCOMPARE(readFile(old), "precious");
        QVERIFY(user.exportTo(huge).contains("refusing to overwrite"));
    }

    void remembersRecentFilesAndItsLayout() {
        const std::string path = writeCounting(m_scratch, "a, b&c.npy", {3});
        {
            Driver user;
            user.drop({path});
            user.widget<QDockWidget>("inspectorPanel").close();
            user.window().close();
        }
        Driver user;
        QVERIFY(!user.window().findChild<QDockWidget*>("inspectorPanel")->isVisible());
        user.widget<QWidget>("welcome").findChild<QToolButton*>()->click();
        user.waitUntilDrawn();
        QCOMPARE(user.window().shown().location.text(), path);
    }
};

const bool hasSourcesTest = addSuite<SourcesTest>();

} // namespace tg::test

#include "sources_test.moc"
