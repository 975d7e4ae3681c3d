#include "core/source/listed_source.h"
#include "tests/support/mapped_floats.h"
#include "tests/support/model.h"
#include "tests/support/records.h"
#include "tests/ui/driver.h"
#include "tests/ui/made_files.h"
#include "tests/ui/suites.h"
#include "ui/features/sources/source_tree_model.h"

#include <QApplication>
#include <QClipboard>
#include <QTest>
#include <QTreeView>

#include <cmath>

namespace tg::test {
namespace {

std::string writeStep(const Scratch& scratch, const std::string& name, bool hasNan) {
    return writeNpy(scratch, name, DType::Float32, {2, 3},
                    [=](int64_t i) { return hasNan && i == 4 ? NAN : static_cast<float>(i); });
}

void awaitLabel(Driver& user, const QString& name, const QString& text) {
    user.waitUntil([&] { return user.label(name) == text; }, text.toStdString());
    user.waitUntilIdle();
}

/// Of the sources' rows, or of the rows below the first source, as "label:word,word".
QString badges(Driver& user, bool ofSources = true) {
    const QAbstractItemModel& model = *user.widget<QTreeView>("tree").model();
    const QModelIndex parent = ofSources ? QModelIndex() : model.index(0, 0);
    QStringList rows;
    for (int row = 0; row < model.rowCount(parent); ++row) {
        const QModelIndex cell = model.index(row, 0, parent);
        rows << cell.data().toString().remove("⚠ ") + ':' +
                    cell.data(ui::SourceTreeModel::BadgesRole).toStringList().join(u',');
    }
    return rows.join(u' ');
}

void awaitBadges(Driver& user, const QString& expected, bool ofSources = true) {
    user.waitUntil([&] { return badges(user, ofSources) == expected; }, expected.toStdString());
}

} // namespace

class AllClearTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void searchesEveryOpenSourceInNaturalOrder() {
        const Scratch scratch;
        Driver user;
        user.drop({writeStep(scratch, "s1000.npy", true), writeStep(scratch, "s250.npy", false),
                   writeStep(scratch, "s500.npy", false), writeStep(scratch, "s750.npy", true)});
        awaitBadges(user, "s250.npy: s500.npy: s750.npy:NaN s1000.npy:NaN");
        for (const auto& [status, file] : {std::pair("1 of 2 in 2 arrays · s750.npy", "s750.npy"),
                                           {"2 of 2 in 2 arrays · s1000.npy", "s1000.npy"},
                                           {"1 of 2 in 2 arrays · s750.npy", "s750.npy"}}) {
            user.press("F3");
            awaitLabel(user, "findStatus", status);
            QVERIFY(user.window().shown().location.text().ends_with(file));
            QCOMPARE(user.label("findPlace"), "[1, 1] = nan");
        }
        user.clickInTree("s500.npy");
        user.choose("findScope", "in this source");
        awaitLabel(user, "findStatus", "No match");
    }

    void saysWhatWasNotRead() {
        const Scratch scratch;
        writeStep(scratch, "run/a.npy", false);
        scratch.write("run/b.parquet", "PAR1");
        scratch.write("run/README.md", "Notes");
        Driver user;
        user.drop({scratch.path("run"), scratch.write("torn.npy", "\x93NUMPY\x01")});
        awaitBadges(user, "run:unread torn.npy:");
        user.press("F3");
        awaitLabel(user, "findStatus", "No match in what was read");
        QVERIFY(user.label("findOmissions").contains("b.parquet: unsupported format: it is a Parquet file"));
        QVERIFY(user.label("findOmissions").contains("torn.npy: Not searched"));
        QVERIFY(user.inspector().contains("1 file without tensors: 1 .md"));
        user.press("F4");
        QTRY_VERIFY(user.label("overviewSummary").contains("not read: b.parquet"));
        user.window().sources().close(scratch.path("torn.npy"));
        writeStep(scratch, "second/a.npy", false);
        user.drop({scratch.path("second")});
        user.press("Ctrl+Shift+D");
        QTRY_VERIFY(user.label("diffSummary").startsWith("1 same · not read: A: b.parquet"));
    }

    void aRecordIsNotCalledCleanWhileItsFeatureHasANan() {
        using namespace thrift;
        const Scratch scratch;
        // The string keeps each record's group in the scan, under its own name.
        const auto record = [](double x) {
            return featureMap(2, 4, {{1, real(x)}}) + featureMap(4, 11, {{2, i32(1) + "a"}}) + stop;
        };
        Driver user;
        user.drop({scratch.write("part", record(1) + record(NAN))});
        user.waitUntil([&] { return badges(user, false).startsWith("features:NaN"); }, "the scan");
        user.waitUntilIdle();
        QVERIFY2(badges(user, false).contains("records:?"), qPrintable(badges(user, false)));
    }

    void theOverviewNamesItsSourceAmongSeveral() {
        const Scratch scratch;
        writeStep(scratch, "a.npy", false);
        writeStep(scratch, "b.npy", true);
        Driver user;
        user.drop({scratch.path("a.npy"), scratch.path("b.npy")});
        user.press("F4");
        QTRY_VERIFY(user.label("overviewSummary").startsWith("a.npy alone · 1 array"));
    }

    void aSelectedRectangleComesBackWithItsArray() {
        const Scratch scratch;
        scratch.write("run/a.npy",
                      npyFile(blockOf<float>(DType::Float32, {4, 5}, std::vector<float>(20, 1))));
        scratch.write("run/b.npy",
                      npyFile(blockOf<float>(DType::Float32, {6, 7}, std::vector<float>(42, 1))));
        Driver user;
        user.drop({scratch.path("run")});
        const CellRect cells{1, 2, 2, 3};
        user.dragOver(cells);
        user.clickInTree("b");
        QVERIFY(!user.canvas().selection());
        user.clickInTree("a");
        QVERIFY(user.canvas().selection() == cells);
    }

    void notScannedLooksUnlikeClean() {
        const Scratch scratch;
        Block values = Block::allocate(DType::Float32, {1});
        values.writable<float>()[0] = 1;
        const auto named = [&](const std::string& name, const std::string& readWarning = {}) {
            Array array = *arrayOf(name, values);
            array.readWarning = readWarning;
            return array;
        };
        Driver user;
        user.window().sources().addAdapter([&](const Location&, const SourcePtr&, Job&) {
            return listedSource(
                {.format = "mixed",
                 .arrays = {named("near/x"),
                            named("far/x", "It is far away."),
                            {.name = "odd", .layout = Unreadable{{ErrorKind::Unsupported, "no"}}}}});
        });
        user.drop({writeStep(scratch, "any.npy", false)});
        awaitBadges(user, "near: far:? odd:unread", false);
        QCOMPARE(badges(user), "any.npy:?,unread");
        user.press("F3");
        awaitLabel(user, "findStatus", "No match in what was read");
        user.click("findConsent");
        awaitBadges(user, "any.npy:unread");
    }

    void followsAMappedFile_data() {
        QTest::addColumn<bool>("asksAtOnce");
        QTest::newRow("asked") << true;
        QTest::newRow("unasked") << false;
    }

    void followsAMappedFile() {
        QFETCH(const bool, asksAtOnce);
        const Scratch scratch;
        const std::string path = scratch.write("live.npy", alignedNpyFile({300, 300}));
        const MappedFloats writer(path, 90'000);
        Driver user;
        user.drop({path});
        user.press("F3");
        awaitLabel(user, "findStatus", "No match");
        awaitBadges(user, "live.npy:has const");
        writer.values[89'999] = NAN;
        if (asksAtOnce) {
            user.press("F3");
            user.waitUntil([&] { return user.label("findStatus") != "Searching…"; }, "an answer");
            QVERIFY(user.label("findStatus") != "No match");
        }
        awaitLabel(user, "findStatus", asksAtOnce ? "1 of 1" : "1 match");
        awaitBadges(user, "live.npy:NaN");
    }

    void copiesTheNumbersOfRecordsAsNumbers() {
        const Scratch scratch;
        Driver user;
        const std::string path = scratch.write(
            "log.npy", npyFile("{'descr': [('id', '|i1'), ('note', '|S2')], 'fortran_order': False, "
                               "'shape': (2,)}",
                               "\xfe=1\xffok"));
        user.window().showSource(path, ui::ShowArray{.array = "data"});
        user.waitUntilDrawn();
        user.press("F6");
        user.press("Ctrl+A");
        user.press("Ctrl+C");
        QTRY_COMPARE(QApplication::clipboard()->text(), "-2\t'=1\n-1\tok\n");
    }
};

const bool hasAllClearTest = addSuite<AllClearTest>();

} // namespace tg::test

#include "all_clear_test.moc"
