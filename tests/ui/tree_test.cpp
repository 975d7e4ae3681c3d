#include "core/source/listed_source.h"
#include "tests/support/mirror.h"
#include "tests/support/model.h"
#include "tests/ui/driver.h"
#include "tests/ui/made_files.h"
#include "tests/ui/suites.h"
#include "ui/features/sources/source_panel.h"
#include "ui/support/settings.h"

#include <QAbstractItemModelTester>
#include <QClipboard>
#include <QLineEdit>
#include <QTest>
#include <QTreeView>

#include <cmath>

namespace tg::test {

class TreeTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;

    static Listing listingOf(const std::vector<std::string>& names) {
        Block zeros = Block::allocate(DType::Float32, {100, 60});
        std::ranges::fill(zeros.writable<float>(), 0.0F);
        zeros.writable<float>()[0] = 1; // Or the scan would badge each as constant.
        Listing listing{.format = "made"};
        for (const std::string& name : names)
            listing.arrays.push_back(*arrayOf(name, zeros));
        return listing;
    }
    static Listing model() {
        return listingOf({"head.w", "h.10.w", "h.10.b", "h.2.mlp.w", "h.2.mlp.b", "h.2.norm"});
    }
    static Listing manyArrays() {
        std::vector<std::string> names{"g.a", "g.b"};
        for (int i = 0; i < 1200; ++i)
            names.push_back(fmt::format("x{}", i));
        return listingOf(names);
    }

    void open(Driver& user, Listing listing) {
        user.drop({writeCounting(m_scratch, "m.npy", {1})});
        const Location location = user.window().shown().location;
        const std::string first = listing.arrays.front().name;
        user.window().sources().replace(location, listedSource(std::move(listing)));
        user.window().showSource(location, ui::ShowArray{.array = first});
        user.waitUntilIdle();
    }

    static QStringList labels(Driver& user) {
        QStringList rows = user.treeRows();
        for (QString& row : rows)
            row = row.section(" | ", 0, 0);
        return rows;
    }
    static QModelIndex rowCalled(Driver& user, const QString& label) {
        const QAbstractItemModel& rows = *user.widget<QTreeView>("tree").model();
        return rows.match(rows.index(0, 0), Qt::DisplayRole, label, 1, Qt::MatchRecursive).value(0);
    }
    static size_t selectedCount(Driver& user) {
        user.waitUntilIdle();
        return user.window().findChild<ui::SourcePanel*>()->selectedArrays().size();
    }

private Q_SLOTS:
    void groupsShowTotalsAndExpandAtOnce() {
        Driver user;
        const QAbstractItemModelTester tester(user.window().findChild<QTreeView*>("tree")->model());
        open(user, model());
        QCOMPARE(user.treeRows()[1], "h | 30K values | 117 KiB");
        QCOMPARE(rowCalled(user, "m.npy").data(ui::SourceTreeModel::SummaryRole), "36K values · 141 KiB");
        user.click("expandAll");
        user.waitUntilIdle();
        QCOMPARE(labels(user).join(u' '), "m.npy h 2 mlp b w norm 10 b w head.w");
        user.click("collapseAll");
        QCOMPARE(labels(user).join(u' '), "m.npy h head.w");
    }

    void aQuantisedModelShowsAsStoredUnderItsRepositorysName() {
        const std::string snapshot = "hub/models--me--tiny-v1/snapshots/0123abcd";
        const std::string model =
            m_scratch.write(snapshot + "/q.gguf", readFile(fixture("gguf/quantised.gguf")));
        Driver user;
        user.drop({model});
        user.clickInTree("Q4_K");
        user.waitUntilIdle();
        QVERIFY2(user.treeRows().contains("Q4_K | (2, 512) | Q4_K | 576 B"),
                 qPrintable(user.treeRows().join(u'\n')));
        QVERIFY2(user.inspector().contains("float32, stored as Q4_K"), qPrintable(user.inspector()));
        QVERIFY2(user.inspector().contains("4 KiB, stored in 576 B"), qPrintable(user.inspector()));
        QCOMPARE(rowCalled(user, "me/tiny-v1/q.gguf").data(ui::SourceTreeModel::SummaryRole),
                 "18.5K values · 8.0 KiB");
        user.drop({m_scratch.path(snapshot)});
        QCOMPARE(user.window().windowTitle(), "me/tiny-v1 — Tensorglass");
    }

    void choosingAGroupShowsItOrItsTable() {
        Listing listing = listingOf({"first", "h.a", "h.b", "rows/x"});
        listing.tables = {std::make_shared<Array>(
            tableOf({.name = "rows", .shape = {100}}, {std::make_shared<Array>(listing.arrays.back())}))};
        Driver user;
        open(user, std::move(listing));
        user.clickInTree("h");
        QCOMPARE(selectedCount(user), 2U);
        QVERIFY2(user.inspector().startsWith("h "), qPrintable(user.inspector()));
        user.clickInTree("first");
        user.waitUntilIdle();
        QVERIFY2(user.inspector().startsWith("first "), qPrintable(user.inspector()));
        user.clickInTree("rows");
        QCOMPARE(user.window().shown().array->name, "rows");
        QCOMPARE(user.widget<QTreeView>("tree").currentIndex().siblingAtColumn(0).data(), "rows");
    }

    void badgesRiseToTheGroupsAbove() {
        Driver user;
        Listing listing = listingOf({"top", "h.2.w", "h.20.b", "s/x"});
        for (const auto& [name, value] : {std::pair("h.20.w", NAN), {"h.2.b", 1.0F}, {"s.y", INFINITY}})
            listing.arrays.push_back(*arrayOf(name, blockOf<float>(DType::Float32, {2}, {1, value})));
        open(user, listing);
        user.click("expandAll");
        user.waitUntilIdle();
        const auto badgesOf = [&](const char* label) {
            return rowCalled(user, label).data(ui::SourceTreeModel::BadgesRole).toStringList().join(u' ');
        };
        QTRY_COMPARE(badgesOf("top"), "");
        user.waitUntilIdle();
        QCOMPARE(badgesOf("2"), "has const");
        QCOMPARE(badgesOf("20"), "NaN");
        QCOMPARE(badgesOf("h"), "NaN has const");
        QCOMPARE(badgesOf("s"), "");
        QCOMPARE(badgesOf("s.y"), "Inf");
        QCOMPARE(badgesOf("m.npy"), "NaN Inf has const");
    }

    void theCurrentRowStaysInSightWhenTheTreeShrinks() {
        Driver user;
        open(user, listingOf({"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"}));
        user.clickInTree("l");
        auto& tree = user.widget<QTreeView>("tree");
        tree.resize(tree.width(), 100);
        QVERIFY(tree.viewport()->rect().contains(tree.visualRect(tree.currentIndex()).center()));
    }

    void selectAllTakesRowsThatAreNotFetched() {
        Driver user;
        open(user, manyArrays());
        user.click("collapseAll");
        auto& tree = user.widget<QTreeView>("tree");
        QTest::keySequence(&tree, QKeySequence::SelectAll);
        QCOMPARE(selectedCount(user), 1202U);
        tree.scrollToBottom();
        QCOMPARE(selectedCount(user), 1202U);
        user.clickInTree("x3", Qt::ControlModifier);
        QCOMPARE(selectedCount(user), 1201U);

        user.widget<QLineEdit>("filter").setText("x");
        user.waitUntilIdle();
        QTest::keySequence(&tree, QKeySequence::SelectAll);
        QCOMPARE(selectedCount(user), 1200U);
    }

    void anArrayBeyondTheFirstPageIsRevealed() {
        Driver user;
        open(user, manyArrays());
        user.window().showSource(user.window().shown().location, ui::ShowArray{.array = "x1100"});
        user.waitUntil([&] { return user.widget<QTreeView>("tree").currentIndex().data() == "x1100"; },
                       "the row");
    }

    void aUrlOpensAndItsSecretsAreNeitherShownNorKept() {
        writeCounting(m_scratch, "remote.npy", {300, 200});
        const Mirror mirror(servingFolder(m_scratch.path()));
        Driver user;
        user.press("Ctrl+U");
        user.type("url", QString::fromStdString(mirror.url() + "/remote.npy?sig=s3cret"));
        user.waitUntilIdle();
        QCOMPARE(user.label("sliceResult"), "→ (300, 200) float32");
        QStringList texts{user.window().windowTitle(), user.inspector(), user.treeRows().join(u' '),
                          rowCalled(user, "remote.npy").data(Qt::ToolTipRole).toString()};
        for (const Location& recent : ui::Settings::recentSources())
            texts << QString::fromStdString(recent.withSecrets());
        user.window().activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(&user.window()));
        user.press("Ctrl+Alt+C");
        QVERIFY(user.banner().contains("without the URL's password"));
        texts << QApplication::clipboard()->text();
        QVERIFY2(!texts.join(u' ').contains("s3cret"), qPrintable(texts.join(u'\n')));
    }
};

const bool hasTreeTest = addSuite<TreeTest>();

} // namespace tg::test

#include "tree_test.moc"
