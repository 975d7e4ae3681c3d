#include "tests/support/model.h"
#include "tests/support/small_datasets.h"
#include "tests/ui/gestures/gestures.h"
#include "tests/ui/made_files.h"
#include "tests/ui/pictures/made_pictures.h"
#include "tests/ui/suites.h"
#include "ui/features/inspector/inspector.h"

#include <QAbstractButton>
#include <QListWidget>
#include <QSettings>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTextLayout>

namespace tg::test {
namespace {

bool isInSight(Driver& user, const char* name) {
    return user.window().findChild<QWidget*>(name)->isVisible();
}

/// As they are wrapped on screen.
QStringList linesOf(const QTextBrowser& list) {
    QStringList lines;
    for (QTextBlock block = list.document()->begin(); block.isValid(); block = block.next()) {
        for (int line = 0; line < block.layout()->lineCount(); ++line) {
            const QTextLine own = block.layout()->lineAt(line);
            lines << block.text().mid(own.textStart(), own.textLength()).remove(QChar(0x200b));
        }
    }
    lines.removeAll(QString());
    return lines;
}

} // namespace

/// The inspector's sections, and the commands of Ctrl+P.
class InspectorTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;

private Q_SLOTS:
    void init() { QSettings().clear(); }

    void sectionsFoldAndAreRemembered() {
        const std::string path = writeCounting(m_scratch, "a.npy", {30, 20});
        {
            Driver user;
            user.drop({path});
            user.waitUntilIdle();
            QVERIFY(isInSight(user, "statisticsFields") && !isInSight(user, "storageFields"));
            const auto top = [&](const char* name) {
                return user.widget<QWidget>(name).mapToGlobal(QPoint()).y();
            };
            QVERIFY(top("summaryFields") < top("histogramPanel") &&
                    top("histogramPanel") < top("statisticsFields"));
            user.click("statisticsHeading");
            user.click("histogramPanelHeading");
            user.widget<QAbstractButton>("storageHeading").setFocus();
            user.press("Right");
        }
        Driver user;
        user.drop({path});
        QVERIFY(!isInSight(user, "statisticsFields") && isInSight(user, "storageFields"));
        QVERIFY(!isInSight(user, "histogramPanel"));
        user.press("Ctrl+H");
        QVERIFY(isInSight(user, "histogramPanel"));
        QVERIFY(user.widget<QAbstractButton>("histogramPanelHeading").isChecked());
    }

    void namesWrapAtTheirJointsAndAreCopiedWhole() {
        const std::string name = "embeddings.word_embeddings.a_rather_longish_parameter.weight_orig";
        const double awkward = -1.2345678901234567e-300;
        Driver user;
        user.drop({writeNpz(m_scratch.path("long.npz"),
                            {{name, blockOf<double>(DType::Float64, {2}, {awkward, 1})}})});
        user.waitUntilIdle();
        auto& summary = user.widget<QTextBrowser>("summaryFields");
        const QStringList lines = linesOf(summary);
        QVERIFY2(lines[0].endsWith(u'.') || lines[0].endsWith(u'_'), qPrintable(lines.join(u'|')));
        QVERIFY(linesOf(user.widget<QTextBrowser>("statisticsFields"))
                    .filter("-1.2345678901234568e-300")
                    .size() == 1);
        QVERIFY(summary.height() >= summary.document()->size().height());

        rightClick(user, *summary.viewport(), {10, 8});
        QCOMPARE(pickEntry(user, "Copy Name").toStdString(), name);
        summary.selectAll();
        summary.copy();
        QVERIFY(QApplication::clipboard()->text().contains(QString::fromStdString(name)));
    }

    void aCopiedValueIsWholeAndKeepsItsLines() {
        const std::string lines = repeated("line\n", 20'000);
        Array array = *arrayOf("data", blockOf<double>(DType::Float64, {2}, {0, 1}));
        array.attributes = {{"template", lines}};
        Driver user;
        showMade(user, {array});
        rightClick(user, *user.widget<QTextBrowser>("attributesFields").viewport(), {10, 8});
        QVERIFY(pickEntry(user, "Copy Value").toStdString() == lines);
    }

    void aSectionTakesItsHeightWithItsText() {
        Driver user;
        user.drop({writeCounting(m_scratch, "c.npy", {30, 20})});
        user.waitUntilIdle();
        const auto& figures = user.widget<QTextBrowser>("statisticsFields");
        const int before = figures.height();
        user.widget<ui::Inspector>("inspector").markStale(); // It adds a line.
        QVERIFY(figures.height() > before);
        QCOMPARE(figures.visibleRegion().boundingRect().height(), figures.sizeHint().height());
    }

    void commandsAreFoundByPlainWords() {
        Driver user;
        const auto firstFor = [&](const QString& typed) {
            user.press("Ctrl+P");
            QTest::keyClicks(user.window().focusWidget(), typed);
            user.waitUntilDrawn();
            const QListWidgetItem* first = user.widget<QListWidget>("goToMatches").item(0);
            const QString found = first ? first->text() + " | " + first->data(Qt::UserRole).toString() : "";
            user.press("Esc");
            return found;
        };
        QCOMPARE(firstFor("close"), ""); // Nothing is open.
        user.drop({writeCounting(m_scratch, "b.npy", {30, 20})});
        QCOMPARE(firstFor("close"), "File ▸ Close Source | Ctrl+W");
        QCOMPARE(firstFor("refresh"), "File ▸ Reload Source | F5");
        QCOMPARE(firstFor("export"), "File ▸ Export… | Ctrl+E");
        QCOMPARE(firstFor("dark mode"), "View ▸ Theme ▸ Dark | ");
        QCOMPARE(firstFor("data"), "data | (30, 20) float32");
        QCOMPARE(firstFor(">data"), "File ▸ Datasets… | Ctrl+D");
        user.press("Ctrl+P");
        user.type("goTo", "view table");
        QCOMPARE(user.view(), "Table");
    }
};

namespace {
const bool hasInspectorTest = addSuite<InspectorTest>();
}

} // namespace tg::test

#include "inspector_test.moc"
