#include "core/io/bytes/file_source.h"
#include "core/render/colours/label_colours.h"
#include "tests/support/model.h"
#include "tests/support/small_datasets.h"
#include "tests/ui/driver.h"
#include "tests/ui/made_files.h"
#include "tests/ui/suites.h"
#include "ui/state/view_flags.h"
#include "ui/widgets/samples/pixel_canvas.h"
#include "ui/widgets/samples/sample_grid.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QCommandLineParser>
#include <QLabel>
#include <QLineEdit>
#include <QProcess>
#include <QScrollBar>
#include <QTest>

namespace tg::test {
namespace {

ui::SampleGrid& sampleGrid(Driver& user) {
    return static_cast<ui::SampleGrid&>(user.widget<QListView>("samples"));
}

QImage pictureAt(const QListView& list, int row) {
    return list.model()->index(row, 0).data(Qt::DecorationRole).value<QImage>();
}

bool shows(QWidget& widget, QRgb colour) {
    const QImage image = widget.grab().toImage().convertToFormat(QImage::Format_RGB32);
    const auto* pixels = reinterpret_cast<const QRgb*>(image.constBits());
    return std::count(pixels, pixels + image.sizeInBytes() / 4, colour) > 0;
}

void clickRow(Driver& user, const QString& name, int row, Qt::KeyboardModifiers modifiers = {}) {
    auto& list = user.widget<QAbstractItemView>(name);
    const QModelIndex index = list.model()->index(row, 0);
    list.scrollTo(index);
    QTest::mouseClick(list.viewport(), Qt::LeftButton, modifiers, list.visualRect(index).center());
    user.waitUntilIdle();
}

void show(Driver& user, const std::string& path,
          const ui::Destination& destination = ui::ShowArray{.view = "gallery"}) {
    user.window().showSource(path, destination);
    user.waitUntilIdle();
}

/// All that the user can see of the gallery's state, but for the title of a finding.
QString stateOf(Driver& user) {
    user.waitUntilIdle();
    const ui::SampleModel& model = sampleGrid(user).samples();
    QStringList parts{user.widget<QComboBox>("labels").currentText(),
                      user.text("low"),
                      user.text("high"),
                      user.label("sampleTitle"),
                      QString::number(sampleGrid(user).iconSize().width()),
                      QString::number(qRound(sampleGrid(user).scrolled()))};
    for (int row = 0; row < model.rowCount(); ++row)
        parts << model.index(row).data(Qt::AccessibleTextRole).toString() +
                     (sampleGrid(user).selectionModel()->isSelected(model.index(row)) ? " selected" : "");
    return parts.join("; ");
}

QString copied(Driver& user, const char* keys) {
    QApplication::clipboard()->clear();
    user.press(keys);
    user.waitUntilIdle();
    return QApplication::clipboard()->text();
}

/// Opens a line that a shell would take, as the program does.
void reopen(Driver& user, const QString& line) {
    QProcess shell;
    shell.start("bash", {"-c", R"(tensorglass() { printf 'tensorglass'; printf '\1%s' "$@"; }; )" + line});
    shell.waitForFinished(120'000);
    QCommandLineParser parser;
    ui::declareViewFlags(parser);
    if (!parser.parse(QString(shell.readAllStandardOutput()).split(u'\1')))
        throw std::runtime_error(parser.errorText().toStdString());
    user.window().showSource(parser.positionalArguments().first().toStdString(), ui::readViewFlags(parser));
    user.waitUntilIdle();
}

/// Samples of 8 x 8, of which each has its index as every value.
Block numbered(int64_t count) {
    Block block = Block::allocate(DType::Float32, {count, 8, 8});
    for (int64_t at = 0; float& value : block.writable<float>())
        value = static_cast<float>(at++ >> 6);
    return block;
}

Block cycling(int64_t count, int classes) {
    Block block = Block::allocate(DType::UInt8, {count});
    for (int at = 0; uint8_t & value : block.writable<uint8_t>())
        value = at++ % classes;
    return block;
}

} // namespace

/// The gallery's range, what it remembers, and how what is on show is shared.
class GalleryStateTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;

    std::string writeSet(const std::string& name, int64_t count) {
        return writeNpz(m_scratch.path(name), {{"x_train", numbered(count)},
                                               {"y_train", cycling(count, 2)},
                                               {"x_test", numbered(count)},
                                               {"y_test", cycling(count, 2)},
                                               {"third", cycling(count, 3)}});
    }

    void setEverything(Driver& user, const QString& labels) {
        user.choose("labels", labels);
        clickRow(user, "classes", 2);
        user.click("shuffle");
        clickRow(user, "samples", 2);
        clickRow(user, "samples", 150, Qt::ControlModifier);
        user.type("high", "77.5");
        QCOMPARE(user.label("summary"), "200 of 600 samples · 2 selected");
    }

private Q_SLOTS:
    void oneRangeHoldsForEveryPicture() {
        Driver user;
        show(user, writeSet("range.npz", 6));
        QCOMPARE(user.text("low") + ' ' + user.text("high"), "0 5");
        clickRow(user, "samples", 2);
        const auto expectGreys = [&](int sample, int mean) {
            QCOMPARE(qGray(pictureAt(sampleGrid(user), 2).pixel(0, 0)), sample);
            QVERIFY(shows(user.widget<QWidget>("pixels"), qRgb(sample, sample, sample)));
            QCOMPARE(qGray(pictureAt(user.widget<QListView>("classes"), 2).pixel(0, 0)), mean);
        };
        expectGreys(102, 153);
        user.type("high", "15");
        expectGreys(34, 51);
        user.run("batches");
        QWidget* dialog = user.widget<QLabel>("plan").window();
        QCOMPARE(qGray(pictureAt(*dialog->findChild<QListView*>("samples"), 2).pixel(0, 0)), 34);
        QCOMPARE(user.label("division"), "The float32 values are not divided.");
        QCOMPARE(dialog->findChild<ui::PixelCanvas*>()->textAt(0, 0, false), "-1.46");
        dialog->close();
        user.choose("detailMode", "Normalised values");
        QCOMPARE(user.widget<ui::PixelCanvas>("pixels").textAt(0, 0, false), "-0.29");
        user.click("lock");
        expectGreys(102, 153);
    }

    void theRangeComesToCoverSamplesFarFromTheFirst() {
        Driver user;
        show(user, writeSet("long.npz", 5001));
        QCOMPARE(user.text("high"), "5000");
        QCOMPARE(user.label("legend"), "for every sample");
    }

    void aMaskHasColoursAndALegend() {
        Driver user;
        show(user, writeNpy(m_scratch, "masks.npy", DType::UInt8, {4, 8, 8},
                            [](int64_t i) { return static_cast<uint8_t>(i / 64); }));
        for (int label = 0; label < 4; ++label) {
            QCOMPARE(pictureAt(sampleGrid(user), label).pixel(0, 0), labelColour(label));
            QVERIFY(user.label("legend").contains(QColor(labelColour(label)).name()));
        }
        user.click("lock");
        QCOMPARE(pictureAt(sampleGrid(user), 1).pixel(0, 0), qRgb(85, 85, 85));
    }

    void aLoneNanReachesTheScreen() {
        Driver user;
        show(user, writeNpy(m_scratch, "nan.npy", DType::Float32, {1, 900, 900},
                            [](int64_t i) { return i == 901 * 431 ? NAN : 0.25F; }));
        QVERIFY(shows(*sampleGrid(user).viewport(), nanColour));
        QVERIFY(shows(user.widget<QWidget>("pixels"), nanColour));
        QVERIFY(user.label("legend").contains(QRegularExpression("NaN.*pooled from 900 × 900")));
    }

    void showsAnArrayInTheShapeThatItWasGiven() {
        Driver user;
        show(user, writeSet("shape.npz", 6),
             ui::ShowAs{.array = "x_train", .view = "gallery", .shape = Shape{6, 4, 16}});
        QCOMPARE(pictureAt(sampleGrid(user), 0).size(), QSize(16, 4));
    }

    void remembersEachArrayAndOnlyThat() {
        const std::string path = writeSet("kept.npz", 600);
        Driver user;
        show(user, path, ui::ShowArray{.array = "x_test"});
        const QString other = stateOf(user);
        show(user, path, ui::ShowArray{.array = "x_train"});
        const QString fresh = stateOf(user);
        setEverything(user, "third");
        const QString set = stateOf(user);

        user.clickTab("Table");
        user.clickTab("Gallery");
        QCOMPARE(stateOf(user), set);
        show(user, path, ui::ShowArray{.array = "x_test"});
        QCOMPARE(stateOf(user), other);
        user.press("Ctrl+[");
        QCOMPARE(stateOf(user), set);
        show(user, writeSet("alike.npz", 600), ui::ShowArray{.array = "x_train"});
        QCOMPARE(stateOf(user), fresh);
        show(user, path, ui::ShowArray{.array = "x_train"});
        user.press("F5");
        QCOMPARE(stateOf(user), set);

        user.press("Ctrl+W");
        show(user, path, ui::ShowArray{.array = "x_train"});
        QCOMPARE(stateOf(user), fresh);
    }

    void aSelectionOutlivesGrowthButNotOtherSamples() {
        const std::string path = writeSet("grows.npz", 6);
        Driver user;
        show(user, path, ui::ShowArray{.array = "x_train"});
        clickRow(user, "classes", 1);
        clickRow(user, "samples", 1);
        user.type("high", "77");
        const auto replaceWith = [&](const std::string& made) {
            std::rename(made.c_str(), path.c_str());
            user.press("F5");
            user.waitUntilIdle();
            return user.label("summary") + " to " + user.text("high");
        };
        QCOMPARE(replaceWith(writeSet("next.npz", 10)), "5 of 10 samples · 1 selected to 77");
        QCOMPARE(replaceWith(writeSet("next.npz", 8)), "4 of 8 samples to 77");
        const Block wider = blockOf(DType::UInt8, {8, 3, 3}, std::vector<uint8_t>(72, 200));
        QCOMPARE(replaceWith(
                     writeNpz(m_scratch.path("next.npz"), {{"x_train", wider}, {"y_train", cycling(8, 2)}})),
                 "8 samples to 255");
    }

    void aCommandReopensTheGallery() {
        const std::string labels = writeNpz(m_scratch.path("it's more.npz"), {{"kind", cycling(600, 3)}});
        Driver user;
        show(user, labels, ui::ShowArray{});
        show(user, writeSet("command.npz", 600), ui::ShowArray{.array = "x_test"});
        QTest::keyClick(&user.widget<QWidget>("thumbnailSize"), Qt::Key_PageUp);
        setEverything(user, "it's more.npz: kind");
        // Before the banner of the copy can move the grid.
        const QString original = stateOf(user);
        const QString line = copied(user, "Ctrl+Alt+C");
        QVERIFY2(line.contains("--class=1 --shuffle=1 --select="), qPrintable(line));
        Driver other;
        reopen(other, line);
        QCOMPARE(stateOf(other), original);

        for (const char* wrong : {" --class=9", " --select=600", " --labels=none", " --enlarge=val:1"}) {
            Driver mistaken;
            reopen(mistaken, QString(line).remove(QRegularExpression(R"( --enlarge=\d+)")) + wrong);
            QVERIFY2(mistaken.window().error().has_value(), wrong);
        }
    }

    void pythonLoadsTheFilterOrTheSelection() {
        Driver user;
        show(user, writeSet("python.npz", 7), ui::ShowArray{.array = "x_train"});
        QVERIFY(copied(user, "Ctrl+Shift+C").endsWith("[\"x_train\"]\n"));
        clickRow(user, "classes", 2);
        QVERIFY(copied(user, "Ctrl+Shift+C")
                    .endsWith("[1:6]\nindices = np.r_[\n    1, 3, 5,\n]\narray = array[indices - 1]\n"));
        user.click("showAll");
        clickRow(user, "samples", 4);
        clickRow(user, "samples", 6, Qt::ShiftModifier);
        clickRow(user, "samples", 0, Qt::ControlModifier);
        QVERIFY(copied(user, "Ctrl+Shift+C")
                    .endsWith("indices = np.r_[\n    0, 4:7,\n]\narray = array[indices]\n"));
    }

    void pythonLoadsTheDraggedCells_data() {
        QTest::addColumn<QString>("flags");
        QTest::addColumn<QString>("ending");
        QTest::newRow("steps") << "--slice='1, ::2, ::-3'"
                               << "[1, 2:5:2, 5::-3]";
        QTest::newRow("swapped") << "--slice='1, ::2, ::-3' --axes=index,columns,rows"
                                 << "[1, 4:7:2, 8:4:-3]";
        QTest::newRow("frames") << "--slice='1:, None' --axes=frames:2,rows,columns"
                                << "[3, 1:3, 2:4]";
        QTest::newRow("reshaped") << "--reshape=40,12 --slice=10:"
                                  << ".reshape((40, 12))[11:13, 2:4]";
        QTest::newRow("reduced") << "--slice=':, 1:9:2, ::-1' --axes=rows,max,columns"
                                 << "[1:3, 1:8:2, 9:7:-1]\narray = np.max(array, axis=(1,))";
    }

    void pythonLoadsTheDraggedCells() {
        QFETCH(QString, flags);
        QFETCH(QString, ending);
        const QString path = QString::fromStdString(writeCounting(m_scratch, "cells.npy", {4, 10, 12}));
        Driver user;
        reopen(user, ui::shellLine({"tensorglass", path, "--view=heatmap"}) + ' ' + flags);
        user.dragOver({1, 2, 2, 2});
        const QString script = copied(user, "Ctrl+Shift+C");
        QVERIFY2(script.endsWith(ending + '\n'), qPrintable(script));
    }
};

namespace {
const bool hasGalleryStateTest = addSuite<GalleryStateTest>();
}

} // namespace tg::test

#include "gallery_state_test.moc"
