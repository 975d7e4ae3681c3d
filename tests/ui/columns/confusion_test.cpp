#include "tests/ui/columns/scored_samples.h"
#include "tests/ui/suites.h"
#include "ui/views/confusion/confusion_grid.h"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QClipboard>
#include <QScrollBar>
#include <QTableView>

namespace tg::test {
namespace {

using ui::ConfusionSpot;

ui::ConfusionGrid& matrixIn(Driver& user) {
    return user.widget<ui::ConfusionGrid>("confusionGrid");
}

void clickSpot(Driver& user, const ConfusionSpot& spot) {
    ui::ConfusionGrid& grid = matrixIn(user);
    grid.goTo(spot);
    QTest::mouseClick(grid.viewport(), Qt::LeftButton, {}, grid.places().rectOf(spot).center());
    user.waitUntilDrawn();
}

QString copiedMatrix(Driver& user) {
    matrixIn(user).setFocus();
    user.press("Ctrl+C");
    return QApplication::clipboard()->text().replace(u'\t', u' ');
}

} // namespace

class ConfusionTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    /// The figures are scikit-learn's.
    void itCountsWhatTheFilterPasses() {
        const Scratch scratch;
        Driver user;
        showScoredSamples(user, scratch, "gallery");
        user.clickTab("Confusion");
        QCOMPARE(user.label("confusionSummary"), "Accuracy 85.50% · counts all 200 samples");
        QCOMPARE(copiedMatrix(user),
                 "true \\ predicted 0 1 2 3\n0 42 6 2 0\n1 0 43 5 2\n2 2 0 43 5\n3 6 1 0 43\n");
        user.type("where", "loss >= 1");
        user.click("mistakes");
        QCOMPARE(user.label("confusionSummary"),
                 "Accuracy 86.00% · counts 100 of 200 samples · 100 filtered out");
        QCOMPARE(copiedMatrix(user),
                 "true \\ predicted 0 1 2 3\n0 21 2 2 0\n1 0 21 2 2\n2 2 0 22 1\n3 2 1 0 22\n");
        const ui::ConfusionFigures& figures = *matrixIn(user).figures();
        QCOMPARE(figures.describe({ConfusionSpot::any, 2}), "Predicted as 2: 26 samples, precision 84.6%");
        QCOMPARE(figures.describe({2, ConfusionSpot::any}), "Labelled 2: 25 samples, recall 88.0%");
    }

    void eachCellAndHeadingOpensAsManyAsItSays() {
        const Scratch scratch;
        Driver user;
        showScoredSamples(user, scratch, "confusion");
        user.type("where", "loss < 1.7");
        user.click("mistakes");
        for (int place = 1; place < 25; ++place) {
            const ConfusionSpot spot{place / 5 - 1, place % 5 - 1};
            const int64_t count = matrixIn(user).figures()->countAt(spot);
            clickSpot(user, spot);
            QCOMPARE(user.view(), count > 0 ? "Gallery" : "Confusion");
            if (count == 0)
                continue;
            QCOMPARE(shownCount(user), count);
            user.clickTab("Confusion");
            QCOMPARE(matrixIn(user).chosen(), std::vector{spot});
        }
    }

    void theKeyboardAndTheListOpenTheMostConfidentFirst() {
        const Scratch scratch;
        Driver user;
        showScoredSamples(user, scratch, "confusion");
        auto& list = user.widget<QTableView>("confusions");
        const QAbstractItemModelTester tester(list.model());
        matrixIn(user).setFocus();
        for (const char* key : {"Right", "Return"})
            user.press(key);
        const ui::SampleSession& session = user.window().samples();
        QCOMPARE(session.rows()->ownIndices(), std::vector<int64_t>({140, 56, 112, 28, 84, 0}));
        user.press("Alt+Left");
        QCOMPARE(user.view(), "Confusion");
        QCOMPARE(list.model()->rowCount(), 8);
        QTest::mouseClick(list.viewport(), Qt::LeftButton, {},
                          list.visualRect(list.model()->index(1, 0)).center());
        QCOMPARE(shownCount(user), 6);
        QCOMPARE(session.choice().rows.classes, std::vector<std::string>{"3"});
    }

    void itFollowsEdits() {
        const Scratch scratch;
        Driver user;
        showScoredSamples(user, scratch, "confusion");
        editSample(user, 0, {.labels = {{"labels", "1"}}});
        QCOMPARE(matrixIn(user).figures()->counts.wholeRow(1), std::vector<int64_t>({0, 44, 5, 2}));
        editSample(user, 7, {.isExcluded = true});
        QCOMPARE(user.label("confusionSummary"), "Accuracy 86.00% · counts all 200 samples, with 1 excluded");
        user.click("withoutExcluded");
        QCOMPARE(user.label("confusionSummary"),
                 "Accuracy 86.43% · counts 199 of 200 samples · 1 filtered out");
        clickSpot(user, {3, 0});
        QCOMPARE(shownCount(user), 5);
    }

    void aTableMayLackSomeLabelsAndPredictions() {
        const Scratch scratch;
        Driver user;
        showSamples(user, scratch.write("t.csv", "label,pred\n1,1\n1,2\n,1\n2,\n2,2\n2,\n-1,1\n"),
                    "confusion");
        QCOMPARE(user.label("confusionSummary"),
                 "Accuracy 50.00% · counts 4 of 7 samples · 1 without a label · 2 without a prediction");
        QCOMPARE(copiedMatrix(user), "true \\ predicted -1 1 2\n-1 0 1 0\n1 0 1 1\n2 0 0 1\n");
        clickSpot(user, {0, 1});
        QCOMPARE(user.view(), "Table");
        QCOMPARE(user.window().samples().rows()->ownIndices(), std::vector<int64_t>{6});
    }

    void aThousandClassesScrollAndFit() {
        const Scratch scratch;
        Driver user;
        showScoredSamples(user, scratch, "confusion", 1000, 1000);
        ui::ConfusionGrid& grid = matrixIn(user);
        QVERIFY(grid.places().showsCounts);
        user.click("fitMatrix");
        QCOMPARE(grid.verticalScrollBar()->maximum() + grid.horizontalScrollBar()->maximum(), 0);
        const QRgb mistake =
            grid.viewport()->grab().toImage().pixel(grid.places().rectOf({700, 705}).topLeft());
        QVERIFY(qRed(mistake) > qBlue(mistake) + 100);
        user.click("fitMatrix");
        clickSpot(user, {700, 705});
        QCOMPARE(user.window().samples().rows()->ownIndices(), std::vector<int64_t>{700});
    }

    void itSaysWhatItLacks() {
        const Scratch scratch;
        Driver user;
        showSamples(user, scratch.write("a.csv", "size,weight\n1,2\n3,4\n"), "confusion");
        QVERIFY(user.label("confusionMessage").contains("needs labels and predictions"));
        showSamples(user, scratch.write("b.csv", "label,weight\n1,2\n3,4\n"), "confusion");
        QVERIFY(user.label("confusionMessage").contains("Drop an .npz or a .csv"));
        showSamples(user, scratch.write("c.csv", "label,pred\n1,cat\n3,dog\n"), "confusion");
        QVERIFY(user.label("confusionMessage").contains("nothing says which number"));
        const Scratch many;
        showScoredSamples(user, many, "confusion", 4097, 4097);
        QCOMPARE(user.label("confusionMessage"),
                 "There are 4,097 classes, over the limit of 4,096 for a confusion matrix.");
    }

    void aShareIsAllOrNothingOnlyIfItIs() {
        QCOMPARE(ui::percentText(0.9999), ">99.9%");
        QCOMPARE(ui::percentText(0.0001), "<0.1%");
        QCOMPARE(ui::percentText(1), "100%");
    }
};

namespace {
const bool hasConfusionTest = addSuite<ConfusionTest>();
}

} // namespace tg::test

#include "confusion_test.moc"
