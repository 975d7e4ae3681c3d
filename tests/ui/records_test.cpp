#include "core/formats/twml/feature_names.h"
#include "tests/support/files.h"
#include "tests/support/reading.h"
#include "tests/support/records.h"
#include "tests/ui/driver.h"
#include "tests/ui/suites.h"
#include "ui/features/records/export_entries.h"
#include "ui/views/entries/density_canvas.h"

#include <QAbstractItemModelTester>
#include <QSpinBox>
#include <QTableView>
#include <QTest>
#include <QTreeView>

namespace tg::test {
namespace {

QString shownName(Driver& user) {
    const ArrayPtr& array = user.window().shown().array;
    return array ? QString::fromStdString(array->name) : QString();
}

void typeRecord(Driver& user, const QString& text) {
    auto& box = user.widget<QSpinBox>("recordNumber");
    box.setFocus();
    box.selectAll();
    QTest::keyClicks(&box, text);
    QTest::keyClick(&box, Qt::Key_Return);
    user.waitUntilIdle();
}

QString rowOf(const QTableView& table, int row) {
    QStringList cells;
    for (int column = 0; column < table.model()->columnCount(); ++column)
        cells << table.model()->index(row, column).data().toString();
    return cells.join('|');
}

void clickRow(Driver& user, QTableView& table, int row) {
    QTest::mouseClick(table.viewport(), Qt::LeftButton, {},
                      table.visualRect(table.model()->index(row, 0)).center());
    user.waitUntilIdle();
}

std::string namedRecord() {
    return thrift::featureMap(3, 10,
                              {{twml::featureId("<b>user/id"), thrift::i64(42)}, {5, thrift::i64(1)}}) +
           thrift::stop;
}

} // namespace

class RecordsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void navigatorKeepsToItsFeature() {
        const Scratch scratch;
        Driver user;
        user.drop({scratch.write("part", thrift::numberedBlocks(30'000, 100))});
        user.waitUntilIdle();
        QCOMPARE(shownName(user), "records/0/1");
        QCOMPARE(user.label("recordCount"), "of 30,000");

        clickRow(user, user.widget<QTableView>("featureTable"), 1);
        QCOMPARE(shownName(user), "records/0/2");
        typeRecord(user, "29000");
        QCOMPARE(shownName(user), "records/29000/2");
        QCOMPARE(user.view(), "Record");
        user.clickTab("Table");
        user.press("Alt+Right");
        QCOMPARE(shownName(user), "records/29001/1");
        QVERIFY(user.label("recordNote").startsWith("Record 29001 lacks 2"));
        user.press("Alt+Right");
        QCOMPARE(shownName(user), "records/29002/2");
        user.press("Alt+Up");
        QCOMPARE(shownName(user), "features/2");

        user.drop({fixture("npy/int8.npy")});
        QVERIFY(!user.window().findChild<QWidget*>("recordNavigator")->isVisible());
        QVERIFY(!user.window().findChild<QWidget*>("featureTable")->isVisible());
    }

    void navigatorKeepsItsRecordAndTheTreeFollows() {
        const Scratch scratch;
        Driver user;
        auto& tree = *user.window().findChild<QTreeView*>("tree");
        const QAbstractItemModelTester tester(tree.model());
        user.drop({scratch.write("part", thrift::numberedBlocks(30'000, 100))});
        user.waitUntilIdle();
        auto& features = user.widget<QTableView>("featureTable");
        const auto rowInTree = [&] {
            user.waitUntilIdle();
            const QModelIndex row = tree.selectionModel()->selectedRows().value(0);
            const bool isInSight = tree.viewport()->rect().intersects(tree.visualRect(row));
            return isInSight ? row.parent().data().toString() + " " + row.data().toString() : QString();
        };
        typeRecord(user, "300");
        clickRow(user, features, 1);
        QCOMPARE(shownName(user), "records/300/2");
        QTRY_COMPARE(rowInTree(), "300 2");
        typeRecord(user, "29000");
        QTRY_COMPARE(rowInTree(), "records/29000 2");
        clickRow(user, features, 0);
        QCOMPARE(shownName(user), "records/29000/1");
        QTRY_COMPARE(rowInTree(), "records/29000 1");

        typeRecord(user, "29001");
        QTRY_COMPARE(rowInTree(), "records/29001 1");
        clickRow(user, features, 1);
        QCOMPARE(user.label("recordNote"), "Record 29001 lacks this feature, so features/2 is shown.");
        clickRow(user, features, 0);
        QCOMPARE(shownName(user), "records/29001/1");
        user.press("Alt+Up");
        clickRow(user, features, 1);
        QCOMPARE(shownName(user), "features/2");
    }

    void featureTableDescribesAndSorts() {
        Driver user;
        const QAbstractItemModelTester tester(user.window().findChild<QTableView*>("featureTable")->model());
        user.drop({fixture("twml/blocks.bin")});
        user.waitUntilIdle();
        auto& table = user.widget<QTableView>("featureTable");
        QCOMPARE(rowOf(table, 1), "-2|continuous|float64|()|100 %|0.0|3.0|1|-2");
        QCOMPARE(rowOf(table, 8), "10|tensor|int32|(1..3,)|100 %|0|2||10");
        table.sortByColumn(4, Qt::AscendingOrder);
        QCOMPARE(rowOf(table, 1), "3|discrete|int64|()|66.7 %|4611686018427387904|4611686018427387905||3");
        clickRow(user, table, 1);
        QCOMPARE(shownName(user), "records/0/3");
    }

    void aDroppedFileGivesNames() {
        const Scratch scratch;
        Driver user;
        user.drop({scratch.write("part", namedRecord())});
        user.type("filter", "<b>user/id");
        QCOMPARE(shownName(user), QString("features/%1").arg(twml::featureId("<b>user/id")));

        user.drop({scratch.write("list", "<b>user/id\n")});
        user.waitUntilIdle();
        QCOMPARE(shownName(user), "features/<b>user/id");
        QCOMPARE(user.banner(), "Read the names in list: 1 of 2 features now named.");
        QCOMPARE(user.window().sources().all().size(), 1U);
        QVERIFY(rowOf(user.widget<QTableView>("featureTable"), 0).startsWith("<b>user/id|"));
        user.press("F5");
        user.waitUntilIdle();
        QVERIFY(rowOf(user.widget<QTableView>("featureTable"), 0).startsWith("<b>user/id|"));
        QCOMPARE(user.window().commandLine().words.filter("--names=").size(), 1);

        user.drop({scratch.write("junk", std::string("\xff\0\1", 3))});
        user.waitUntilIdle();
        QVERIFY(user.label("message").contains("unknown format"));
    }

    void theOptionGivesNames() {
        const Scratch scratch;
        Driver user({.nameFiles = {QString::fromStdString(scratch.write("list", "<b>user/id\n"))}});
        user.drop({scratch.write("part", namedRecord())});
        QCOMPARE(shownName(user), "records/0/<b>user/id");
    }

    void entriesOfABillionRows() {
        const Scratch scratch;
        Driver user;
        const QAbstractItemModelTester tester(user.window().findChild<QTableView*>("entriesTable")->model());
        user.drop({fixture("twml/huge_sparse.bin")});
        QCOMPARE(user.view(), "Entries");
        const auto& table = user.widget<QTableView>("entriesTable");
        QCOMPARE(rowOf(table, 0), "999999999|7|2.5");
        QCOMPARE(rowOf(table, 2), "123456789|3|nan");
        const Plane& density = *static_cast<ui::DensityCanvas&>(user.widget<QWidget>("pattern")).density();
        QCOMPARE(std::ranges::count(density.values, 0.0), std::ssize(density.values) - 3);
        for (const auto& [row, column] : {std::pair(0, 0), {123'456'789, 3}, {999'999'999, 7}})
            QVERIFY(density.values[row / density.rowBin * density.width() + column / density.columnBin] > 0);

        const std::string target = scratch.path("entries.npz");
        ui::exportEntries(user.window(), user.window().shown().array, QString::fromStdString(target));
        user.waitUntilIdle();
        QCOMPARE(
            differenceBetween(readWhole(target, "indices"),
                              blockOf<int64_t>(DType::Int64, {3, 2}, {999'999'999, 7, 0, 0, 123'456'789, 3})),
            "");
        QCOMPARE(readWhole(target, "values").textAt(1), "-1.0");
        QCOMPARE(readWhole(target, "shape").textAt(0), "1000000000");
    }

    void tellsWhatWasLost() {
        const Scratch scratch;
        std::string bytes = thrift::numberedBlocks(6, 2);
        bytes[bytes.size() / 3] = 'x';
        Driver user;
        user.drop({scratch.write("part", bytes)});
        user.waitUntilIdle();
        QVERIFY2(user.banner().contains("damaged, in 1 place"), qPrintable(user.banner()));
        QVERIFY(user.inspector().contains("2 at offset 113"));
    }
};

const bool hasRecordsTest = addSuite<RecordsTest>();

} // namespace tg::test

#include "records_test.moc"
