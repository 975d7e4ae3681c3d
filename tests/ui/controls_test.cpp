#include "core/text/text.h"
#include "tests/ui/driver.h"
#include "tests/ui/inspection.h"
#include "tests/ui/made_files.h"
#include "tests/ui/suites.h"
#include "ui/views/view.h"
#include "ui/widgets/target_file.h"

#include <QApplication>
#include <QClipboard>
#include <QFileDialog>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QMenuBar>
#include <QMessageBox>
#include <QTabBar>
#include <QTest>
#include <QToolButton>
#include <QtEndian>

namespace tg::test {
namespace {

/// What is left for a window on a screen of 2560 x 1440 at 200%, which is less than 1366 x 768 leaves.
constexpr QSize smallScreen{1280, 690};

/// Takes a window through its views, panels and dialogs, as it finds them, and inspects each.
class Tour {
public:
    Tour() {
        user.window().resize(smallScreen);
        // Qt's own dialogs are not ours to inspect, and some of them block.
        QObject::connect(&m_closer, &QTimer::timeout, [] {
            QWidget* modal = QApplication::activeModalWidget();
            if (qobject_cast<QFileDialog*>(modal) || qobject_cast<QMessageBox*>(modal))
                modal->close();
        });
        m_closer.start(1);
    }

    void show(const std::string& location, const std::string& array) {
        user.window().showSource(location, ui::ShowArray{array});
        user.waitUntilIdle();
    }

    void inspect() {
        user.waitUntilIdle();
        inspect(user.window());
        faults << sharedKeys(*user.window().menuBar());
    }

    void visitViews() {
        const auto& tabs = user.widget<QTabBar>("views");
        for (int tab = 0; tab < tabs.count(); ++tab) {
            if (!tabs.isTabVisible(tab) || !tabs.isTabEnabled(tab))
                continue;
            user.clickTab(tabs.tabText(tab));
            for (QToolButton* profile : user.window().currentView()->findChildren<QToolButton*>("profile"))
                profile->setChecked(true);
            inspect();
        }
    }

    /// Every entry that ends in "…", and those of Help.
    void visitDialogs() {
        for (const QAction* menu : user.window().menuBar()->actions()) {
            for (QAction* entry : menu->menu()->actions()) {
                if (entry->isEnabled() && (entry->text().endsWith(u'…') || menu->text() == "&Help"))
                    visit(*entry);
            }
        }
    }

    bool isFaultless() const {
        for (const QString& fault : faults)
            qWarning("%s", qPrintable(fault));
        return faults.isEmpty();
    }

    Driver user;
    QStringList faults;
    QStringList titles;
    std::vector<ReadText> texts;

private:
    void inspect(QWidget& window) {
        std::ranges::copy(textsIn(window), std::back_inserter(texts));
        titles << window.windowTitle();
        faults << unnamedControls(window) << clippedTexts(window);
        // It closes as the focus leaves it.
        if (!window.focusWidget() || window.focusWidget()->accessibleName() != "Find an array or a command")
            faults << controlsBeyondTab(window);
        if (const QSize size = window.size().expandedTo(window.minimumSizeHint());
            size.boundedTo(smallScreen) != size)
            faults
                << QString("%1 takes %2 x %3").arg(window.windowTitle()).arg(size.width()).arg(size.height());
        faults.removeDuplicates();
    }

    void visit(QAction& entry) {
        entry.trigger();
        user.waitUntilIdle();
        QWidget* window = &user.window();
        for (QDialog* dialog : user.window().findChildren<QDialog*>())
            window = dialog->isVisible() ? dialog : window;
        inspect(*window);
        if (window != &user.window())
            window->close();
        user.window().activateWindow();
        user.waitUntil([&] { return user.window().isActiveWindow(); }, "the dialog to close");
        user.press("F6");
    }

    QTimer m_closer;
};

/// A formula, markup, an entity, a shortcut, Qt's placeholders, a terminal's escape and a new line.
const std::string odd = "=<i>MARK&amp;%1[*]\x1b\n";

std::string oddModel(const QString& prefix) {
    const QString name = prefix + QString::fromStdString(odd);
    const auto bytes = [](const QJsonArray& shape, int from, int to) {
        return QJsonObject{{"dtype", "U8"}, {"shape", shape}, {"data_offsets", QJsonArray{from, to}}};
    };
    const QJsonObject arrays{{"__metadata__", QJsonObject{{name, name}}},
                             {name, bytes({3, 8, 8}, 0, 192)},
                             {name + "/../" + name, bytes({3}, 192, 195)}};
    const std::string header = QJsonDocument(arrays).toJson().toStdString();
    std::string length(8, '\0');
    qToLittleEndian<uint64_t>(header.size(), length.data());
    return length + header + std::string(195, '\1');
}

} // namespace

class ControlsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void theEmptyWindowAndTheSample() {
        Tour tour;
        tour.inspect();
        tour.user.window().showSources(ui::sampleLocations());
        tour.user.waitUntilIdle();
        tour.user.press("F4");
        tour.user.press("F3");
        tour.show(":/sample/waves.hpt", "vortices");
        tour.visitViews();
        tour.show(":/sample/fashion-mnist.npz", "images");
        tour.visitViews();
        tour.user.clickTab("Heatmap");
        tour.visitDialogs();
        QVERIFY(tour.isFaultless());
        for (const char* dialog : {"Export", "Save Figure", "Datasets", "Batches of images", "Shortcuts"})
            QVERIFY2(tour.titles.contains(dialog), dialog);
    }

    void recordsManyAxesAndAComparison() {
        Tour tour;
        tour.show(fixture("twml/sparse.bin"), "records/0/1");
        tour.user.press("F4");
        tour.user.press("F3");
        tour.visitViews();
        const std::string many = writeCounting(m_scratch, std::string(200, 'n'), {2, 2, 2, 2, 2, 3, 4});
        tour.show(many, "data");
        tour.user.choose("role0", "mean");
        tour.visitViews();
        tour.user.press("Ctrl+Shift+A");
        tour.user.window().showSource(writeCounting(m_scratch, "b", {2, 2, 2, 2, 2, 3, 4}));
        tour.user.waitUntilIdle();
        tour.user.press("Ctrl+Shift+D");
        tour.user.waitUntilIdle();
        tour.user.choose("sourceA", QString(200, u'n'));
        tour.inspect();
        QCOMPARE(tour.user.view(), "Compare");
        QVERIFY(tour.isFaultless());
    }

    void textFromAFileStaysText() {
        const std::string field = replaced(replaced(odd, "\x1b", "\\x1b"), "\n", "\\n");
        const std::string table = m_scratch.write(
            odd + ".npy",
            npyFile(fmt::format("{{'descr': [('{}', '|S{}')], 'fortran_order': False, 'shape': (2,)}}", field,
                                odd.size()),
                    odd + odd));
        const std::string model = m_scratch.write(odd + ".a", oddModel(""));
        Tour tour;
        Driver& user = tour.user;
        user.drop({m_scratch.write(odd, odd)});
        tour.inspect();
        user.press("Ctrl+W");
        user.drop({table});
        tour.show(table, "data");
        user.press("F4");
        tour.visitViews();
        user.press("F6");
        user.press("Ctrl+C");
        QCOMPARE(QApplication::clipboard()->text().count("\"'=<i>MARK"), 2);
        user.drop({model});
        tour.show(model, odd);
        tour.visitViews();
        user.clickTab("Heatmap");
        user.choose("role0", "max");
        tour.visitDialogs();
        user.drop({m_scratch.write(odd + ".b", oddModel(QString::fromStdString(odd + ".")))});
        user.press("Ctrl+Shift+D");
        tour.inspect();
        for (int open = 0; open < 3; ++open)
            user.press("Ctrl+W");
        tour.inspect(); // The empty window lists them as recent.
        QVERIFY(tour.isFaultless());

        const QString safe = QString::fromStdString(printable(odd));
        QSet<QString> places;
        for (const auto& [place, text] : tour.texts) {
            QVERIFY2(!text.contains(u'\x1b'), qPrintable(place + ": " + text));
            QVERIFY2(text.count("MARK") == text.count(safe) || (place == "button" && text.contains(u'…')),
                     qPrintable(place + ": " + text));
            if (text.contains(safe))
                places << place;
        }
        QCOMPARE(places, (QSet<QString>{"title", "label", "tooltip", "button", "menu", "page", "cell",
                                        "cell's tooltip", "heading", "heading's tooltip"}));
    }

    void aSuggestedFileNameStaysInItsFolder() {
        QCOMPARE(ui::fileNameFor("../../.ssh/x"), "__.._.ssh_x");
        QCOMPARE(ui::fileNameFor(QString::fromStdString(odd)), "_i_MARK_amp_1_");
        QCOMPARE(ui::fileNameFor("-rf"), "_rf");
        QCOMPARE(ui::fileNameFor(""), "array");
        QCOMPARE(ui::fileNameFor("किताब.重み"), "किताब.重み");
        // The sixtieth unit of UTF-16 is the first half of a character.
        QCOMPARE(ui::fileNameFor("../" + QString(56, u'a') + "𠮷"), "__" + QString(56, u'a') + "𠮷");
    }

private:
    Scratch m_scratch;
};

const bool hasControlsTest = addSuite<ControlsTest>();

} // namespace tg::test

#include "controls_test.moc"
