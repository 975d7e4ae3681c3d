#include "core/io/bytes/file_source.h"
#include "tests/ui/driver.h"
#include "tests/ui/made_files.h"
#include "tests/ui/suites.h"
#include "ui/state/view_flags.h"
#include "ui/views/view.h"

#include <QApplication>
#include <QClipboard>
#include <QCommandLineParser>
#include <QFileInfo>
#include <QLabel>
#include <QProcess>
#include <QTest>
#include <QThread>
#include <QTreeWidget>

#include <filesystem>

namespace tg::test {
namespace {

QString valueAt(Driver& user, int64_t row, int64_t column) {
    user.hover(row, column);
    return user.label("readout");
}

QString staleNote(Driver& user) {
    const auto* banner = user.window().findChild<QWidget*>("stale");
    return banner->isVisible() ? banner->findChild<QLabel*>()->text() : QString();
}

/// Bash runs `line`, with `setUp` before it.
QByteArray outputOf(const QString& setUp, const QString& line) {
    QProcess shell;
    shell.start("bash", {"-c", setUp + "\n" + line});
    shell.waitForFinished(120'000);
    return shell.readAllStandardOutput() + shell.readAllStandardError();
}

} // namespace

class NavigationTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;

    void rewrite(Driver& user, const std::string& name, const Shape& shape, float first) {
        const SourcePtr old = user.window().shown().source;
        writeNpy(m_scratch, name, DType::Float32, shape,
                 [&](int64_t i) { return first + static_cast<float>(i); });
        user.waitUntil([&] { return user.window().shown().source != old; }, "the reload");
        user.waitUntilDrawn();
    }

private Q_SLOTS:
    void reducesAnAxisInsteadOfIndexingIt() {
        Driver user;
        user.drop({writeCounting(m_scratch, "reduce.npy", {4, 2, 5, 6})});
        user.choose("role0", "mean");
        QCOMPARE(valueAt(user, 1, 2), "mean of [:, 0, 1, 2] = 98.0");
        user.press("]");
        QCOMPARE(valueAt(user, 1, 3), "mean of [:, 1, 1, 3] = 129.0");
        user.type("slice", "1:3, 1, ::-1");
        user.choose("role0", "sum");
        QCOMPARE(valueAt(user, 0, 0), "sum of [1:3, 1, 4, 0] = 288.0");
        const std::string out = m_scratch.path("reduced.csv");
        user.exportTo(out, "Slice");
        QVERIFY(readFile(out).starts_with("288.0,290.0,"));
        user.choose("role0", "index");
        QCOMPARE(valueAt(user, 0, 1), "[1, 1, 4, 1] = 115.0");
    }

    void viewsAFlatArrayUnderAnotherShape() {
        Driver user;
        user.drop({writeCounting(m_scratch, "flat.npy", {120})});
        user.press("Ctrl+Shift+L");
        user.type("shape", "7, -1");
        QVERIFY(user.label("sliceReason").contains("120 values cannot take the shape (7, -1)"));
        user.type("shape", "-1, 6, 10");
        QCOMPARE(user.view(), "Heatmap");
        QCOMPARE(user.text("shape"), "2, 6, 10");
        user.press("]");
        QCOMPARE(valueAt(user, 2, 3), "[1, 2, 3] = 83.0");
        user.click("reshape");
        QCOMPARE(user.view(), "Line");
    }

    void goesToACellThatTheSliceLacks() {
        Driver user;
        const std::string path = writeCounting(m_scratch, "cell.npy", {5, 300, 400});
        user.drop({path});
        user.type("slice", "0, :10");
        user.window().showSource(path, ui::ShowCell{"data", {3, 250, 399}});
        user.waitUntilDrawn();
        QCOMPARE(user.text("slice"), "3, :, :");
        QCOMPARE(user.label("readout"), "[3, 250, 399] = 460399.0");
        const CellRect seen = user.canvas().viewport().visibleCells();
        QVERIFY(seen.contains(250, 399) && seen.rows < 30);
    }

    void reloadsAndKeepsTheSliceZoomAndColours() {
        Driver user;
        user.drop({writeCounting(m_scratch, "live.npy", {3, 40, 50})});
        user.type("slice", "2, ::-1");
        user.choose("map", "Magma");
        user.type("high", "9000");
        user.window().currentView()->setDisplay({.zoom = ui::Zoom{4, 10, 20}});
        const QStringList before = user.window().commandLine().words;
        QVERIFY(before.contains("--zoom=4,10,20") && before.contains("--colours=magma"));
        rewrite(user, "live.npy", {3, 40, 50}, 0.5F);
        QCOMPARE(user.window().commandLine().words, before);
        QCOMPARE(valueAt(user, 12, 22), "[2, 27, 22] = 5372.5");
        rewrite(user, "live.npy", {9, 40, 50}, 0.25F);
        QCOMPARE(user.window().commandLine().words, before);
        QCOMPARE(valueAt(user, 12, 23), "[2, 27, 23] = 5373.25");
    }

    void keepsTheLastGoodPictureOfAHalfWrittenFile() {
        Driver user;
        const std::string path = writeCounting(m_scratch, "half.npy", {2, 40, 50});
        user.drop({path});
        const QRgb colour = user.colourOfCell(30, 30);
        for (const auto& [size, words] : {std::pair(3000, "truncated"), std::pair(0, "empty")}) {
            std::filesystem::resize_file(path, size);
            user.waitUntil([&, words = words] { return staleNote(user).contains(words); }, words);
            user.waitUntilDrawn();
            QVERIFY(!user.window().error());
            QCOMPARE(user.colourOfCell(30, 30), colour);
        }
        // The old picture must not pass for another slice.
        user.press("]");
        QCOMPARE(user.window().error().value_or(Error(ErrorKind::Internal, "")).kind(), ErrorKind::Changed);
        rewrite(user, "half.npy", {2, 40, 50}, 1);
        QCOMPARE(staleNote(user), "");
        QCOMPARE(valueAt(user, 0, 0), "[1, 0, 0] = 2001.0");
    }

    void noticesAFileThatJoinsAFolder() {
        Driver user;
        writeCounting(m_scratch, "run/a.npy", {5, 6});
        user.drop({m_scratch.path("run")});
        writeCounting(m_scratch, "run/b.npy", {7, 8});
        user.waitUntil([&] { return user.treeRows().join(u'\n').contains("(7, 8)"); }, "the new file");
        QCOMPARE(user.window().shown().array->name, "a");

        Driver early;
        early.drop({m_scratch.path("run")});
        std::filesystem::remove(m_scratch.path("run/b.npy"));
        early.waitUntil([&] { return !early.treeRows().join(u'\n').contains("(7, 8)"); }, "the removal");
    }

    void takesNoSecondStackOfImagesForLabels() {
        Driver user;
        writeCounting(m_scratch, "pair/y.npy", {3, 8, 8});
        user.drop({writeCounting(m_scratch, "pair/x.npy", {3, 8, 8})});
        QVERIFY(!user.treeRows().join(u'\n').contains("y.npy"));
    }

    void bringsBackAMontageWithARangePerTile() {
        Driver user;
        user.drop({writeCounting(m_scratch, "tiles.npy", {6, 8, 8})});
        user.clickTab("Montage");
        user.click("perTile");
        QCommandLineParser parser;
        ui::declareViewFlags(parser);
        QVERIFY(parser.parse(user.window().commandLine().words));
        Driver other;
        other.window().showSources({user.window().shown().location}, ui::readViewFlags(parser));
        other.waitUntilDrawn();
        QVERIFY(other.window().currentView()->display().perTile.value_or(false));
    }

    void goesBackAndForthAndToAnArrayByName() {
        Driver user;
        user.window().showSources({":/sample/waves.hpt", ":/sample/fashion-mnist.npz"});
        user.waitUntilDrawn();
        user.press("]");
        user.window().currentView()->setDisplay({.zoom = ui::Zoom{3, 50, 60}});
        const auto first = user.window().state().saved();
        user.press("Ctrl+P");
        user.type("goTo", "ELS lab");
        QCOMPARE(user.window().shown().array->name, "labels");
        user.clickTab("Table");
        user.press("Alt+Left");
        QCOMPARE(user.window().shown().array->name, "labels");
        QVERIFY(user.view() != "Table");
        user.press("Ctrl+[");
        QVERIFY(user.window().state().saved() == first);
        user.press("Alt+Right");
        user.press("Alt+Right");
        QCOMPARE(user.view(), "Table");
    }

    void eachArrayComesBackAsItWasLeft() {
        writeCounting(m_scratch, "left/a.npy", {3, 40, 50});
        writeCounting(m_scratch, "left/b.npy", {3, 40, 50});
        Driver user;
        user.drop({m_scratch.path("left")});
        user.type("slice", "2, ::-1");
        user.choose("map", "Magma");
        user.type("high", "9000");
        user.window().currentView()->setDisplay({.zoom = ui::Zoom{4, 10, 20}});

        user.clickInTree("b");
        QCOMPARE(user.text("slice"), "2, ::-1, :");
        user.type("slice", "0, :7");
        user.choose("map", "Grey");
        user.clickTab("Table");

        user.clickInTree("a");
        QCOMPARE(user.view(), "Heatmap");
        QCOMPARE(user.text("slice"), "2, ::-1, :");
        QCOMPARE(user.canvas().viewport().state(), (ui::Zoom{4, 10, 20}));
        QCOMPARE(user.window().currentView()->scale(), (ColourScale{ColourMap::Magma, false, 4000, 9000}));
        user.clickInTree("b");
        QCOMPARE(user.view(), "Table");
        QCOMPARE(user.text("slice"), "0, :7, :");
    }

    void aSearchForANameKeepsNoClosedFileOpen() {
        const std::string path = writeCounting(m_scratch, "sought.npy", {5, 6});
        Driver user;
        user.drop({path});
        user.waitUntilIdle();
        user.window().hide(); // A box in a hidden window hears nothing of the focus.
        user.waitUntil([&] { return !user.window().isActiveWindow(); }, "the window to hide");
        user.trigger("goToArray");
        QThread::msleep(200); // The matches are found, but have yet to be delivered.
        user.window().sources().close(path);
        user.waitUntilIdle();
        QTRY_VERIFY_WITH_TIMEOUT(!isOpenAsSource(path), 20'000);
    }

    void listsEachShortcutOnce() {
        Driver user;
        user.press("F1");
        QStringList keys;
        for (QTreeWidgetItemIterator row(&user.widget<QTreeWidget>("shortcuts")); *row; ++row)
            keys << (*row)->text(1).split(" or ", Qt::SkipEmptyParts);
        QVERIFY(keys.contains("Ctrl+P") && keys.contains("Ctrl+E"));
        // Among records, these two step through the records and not through the history.
        for (const char* shared : {"Alt+Left", "Alt+Right"})
            keys.removeOne(shared);
        for (const QString& key : keys)
            QVERIFY2(keys.count(key) == 1, qPrintable(key));
    }

    void copiesACommandThatReopensTheView() {
        Driver user;
        writeCounting(m_scratch, "it's a \"run\" $HOME/-a 'b' \"c\"\\ \x1b[0m\n`id`.npy", {2400});
        const QString folder = QString::fromStdString(m_scratch.path("it's a \"run\" $HOME"));
        user.drop({folder.toStdString()});
        user.press("Ctrl+Shift+L");
        user.type("shape", "2, 4, 15, 20");
        user.type("slice", "::-1, 1:, :, ::2");
        user.choose("role0", "max");
        user.press("]");
        user.choose("map", "Magma");
        user.type("low", "-0.1");
        user.window().currentView()->setDisplay({.zoom = ui::Zoom{1.7, 1.1, 2.2}});
        user.press("Ctrl+Alt+C");
        const QString line = QApplication::clipboard()->text();
        QVERIFY(!line.contains(u'\x1b') && !line.contains(u'\n'));

        QCommandLineParser parser;
        ui::declareViewFlags(parser);
        const QString words =
            outputOf(R"(tensorglass() { printf 'tensorglass'; printf '\1%s' "$@"; })", line);
        QVERIFY(parser.parse(words.split(u'\1')));
        QCOMPARE(parser.positionalArguments(), QStringList{folder});
        Driver other;
        other.window().showSources({folder.toStdString()}, ui::readViewFlags(parser));
        other.waitUntilDrawn();
        QVERIFY(other.window().state().saved() == user.window().state().saved());

        const QString programs = QFileInfo(QString::fromStdString(program("tensorglass"))).path();
        const QString picture = QString::fromStdString(m_scratch.path("reopened.png"));
        QCOMPARE(
            outputOf("PATH=" + ui::shellLine({programs}), line + " --screenshot " + ui::shellLine({picture})),
            "");
        QVERIFY(!QImage(picture).isNull());
    }
};

const bool hasNavigationTest = addSuite<NavigationTest>();

} // namespace tg::test

#include "navigation_test.moc"
