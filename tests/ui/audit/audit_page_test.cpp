#include "core/io/bytes/file_source.h"
#include "tests/ui/audit/look_alikes.h"
#include "tests/ui/suites.h"
#include "ui/features/samples/audit/findings.h"

#include <QAbstractButton>
#include <QTreeWidget>

namespace tg::test {
namespace {

/// In training, 3 is a copy of 2 with another label, 5 nearly one of 4, 6 blank and 7 a stranger. Test 1 is
/// training's 9, and test 8 has the wrong label.
std::string writeFaultySet(const Scratch& scratch) {
    Block train = noisePictures(120, 1);
    Block test = noisePictures(80, 2);
    std::ranges::copy(pixelsOf(train, 2), pixelsOf(train, 3).begin());
    std::ranges::copy(pixelsOf(train, 4), pixelsOf(train, 5).begin());
    pixelsOf(train, 5)[0] += 2;
    std::ranges::fill(pixelsOf(train, 6), 50);
    std::ranges::transform(pixelsOf(train, 7), pixelsOf(train, 7).begin(),
                           [](uint8_t level) { return 255 - level; });
    std::ranges::copy(pixelsOf(train, 9), pixelsOf(test, 1).begin());
    std::vector<uint8_t> labels;
    std::vector<float> scores;
    for (int i = 0; i < 120; ++i) {
        labels.push_back(i % 2);
        const bool isSecond = i % 2 == 1 || i == 8;
        scores.insert(scores.end(), {isSecond ? 0.125F : 0.875F, isSecond ? 0.875F : 0.125F});
    }
    const Block trainLabels = blockOf(DType::UInt8, {120}, labels);
    labels.resize(80);
    scores.resize(160);
    return writeNpz(scratch.path("set.npz"), {{"x_train", train},
                                              {"y_train", trainLabels},
                                              {"x_test", test},
                                              {"y_test", blockOf(DType::UInt8, {80}, labels)},
                                              {"test_probs", blockOf(DType::Float32, {80, 2}, scores)}});
}

QTreeWidgetItem& headingOf(Driver& user, const QString& title) {
    const auto found = user.widget<QTreeWidget>("findings").findItems(title, Qt::MatchExactly);
    if (found.isEmpty())
        throw std::runtime_error("there is no heading " + title.toStdString());
    return *found[0];
}

void clickFinding(Driver& user, QTreeWidgetItem& item) {
    auto& findings = user.widget<QTreeWidget>("findings");
    findings.scrollToItem(&item);
    QTest::mouseClick(findings.viewport(), Qt::LeftButton, {}, findings.visualItemRect(&item).center());
    user.waitUntilIdle();
}

QStringList openFinding(Driver& user, const QString& title) {
    clickFinding(user, headingOf(user, title));
    return listedSamples(user);
}

/// "ARRAY INDEX" for each excluded sample, and "ARRAY INDEX=LABEL" for each that is relabelled.
QStringList decisionsOf(Driver& user) {
    user.waitUntilIdle();
    QStringList texts;
    for (const auto& [array, edits] : *user.window().samples().editsOf(user.window().shown().location)) {
        for (const auto& [index, edit] : edits)
            texts << QString::fromStdString(fmt::format(
                "{} {}{}", array, index, edit.labels.empty() ? "" : "=" + edit.labels.begin()->second));
    }
    return texts;
}

} // namespace

class AuditPageTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void eachFindingIsARowSet() {
        const Scratch scratch;
        Driver user;
        openArray(user, writeFaultySet(scratch), "x_test", "gallery");
        user.click("auditTool");
        user.waitUntilIdle();
        QCOMPARE(openFinding(user, "Likely wrong labels"), QStringList{"test 8: p 0.1"});
        QCOMPARE(openFinding(user, "Leaked between splits"),
                 (QStringList{"test 1: group 1", "train 9: group 1"}));
        QVERIFY(user.label("summary").startsWith("Leaked between splits"));
        QCOMPARE(openFinding(user, "Conflicting labels"),
                 (QStringList{"train 2: group 1", "train 3: group 1"}));
        QCOMPARE(openFinding(user, "Near duplicates"), (QStringList{"train 4: group 1", "train 5: group 1"}));
        QCOMPARE(headingOf(user, "Near, between splits").text(1), "None");
        QVERIFY(openFinding(user, "Outliers").join(u';').startsWith("train 7: "));
        QCOMPARE(headingOf(user, "Outliers").childCount(), 1);
        QCOMPARE(headingOf(user, "Not checked").child(0)->text(1), "'train' has no scores.");
        clickFinding(user, *headingOf(user, "Identical samples").child(1));
        QCOMPARE(listedSamples(user), (QStringList{"test 1: group 2", "train 9: group 2"}));
        clickFinding(user, *headingOf(user, "test: 80 samples").child(1));
        QCOMPARE(listedSamples(user).size(), 40);

        auto& findings = user.widget<QTreeWidget>("findings");
        findings.setCurrentItem(&headingOf(user, "Identical samples"));
        QTest::keyClick(&findings, Qt::Key_Up);
        QTest::keyClick(&findings, Qt::Key_Return);
        user.waitUntilIdle();
        QCOMPARE(listedSamples(user), QStringList{"train 6"});
    }

    void itWorksFromAnotherViewAndAfterAnotherSource() {
        const Scratch scratch;
        Driver user;
        openArray(user, writeFaultySet(scratch), "x_test", "heatmap");
        user.run("audit");
        QCOMPARE(user.view(), "Heatmap");
        QCOMPARE(openFinding(user, "Likely wrong labels"), QStringList{"test 8: p 0.1"});
        openArray(user, writeNpz(scratch.path("other.npz"), {{"x_train", noisePictures(9, 3)}}), "x_train",
                  "gallery");
        QVERIFY(!ui::auditFindings(user.window()));
        user.window().showPage(*user.window().findChild<QWidget*>("auditPage"), true);
        QCOMPARE(openFinding(user, "Blank samples"), QStringList{"train 6"});
        QCOMPARE(user.window().samples().content()->table.count, 120);
    }

    void itSaysWhatItDidNotRead() {
        const Scratch scratch;
        Driver user;
        openArray(user,
                  writeNpz(scratch.path("part.npz"),
                           {{"images", noisePictures(60, 1)}, {"holdout", noisePictures(1, 2)}}),
                  "images", "gallery");
        user.run("audit");
        QCOMPARE(user.label("auditStatus"), "Not everything was read. The rest has no findings.");
        QCOMPARE(headingOf(user, "Not read").child(0)->text(0), "holdout");
        openArray(user, writeNpz(scratch.path("few.npz"), {{"images", noisePictures(20, 1)}}), "images",
                  "gallery");
        user.run("audit");
        QCOMPARE(user.label("auditStatus"), "Not everything was checked. The rest has no findings.");
        QCOMPARE(headingOf(user, "Outliers").text(1), "Not checked");
    }

    void aLeakKeepsItsHeldOutCopyAndNoGroupLosesItsLast() {
        const Scratch scratch;
        Driver user;
        openArray(user, writeFaultySet(scratch), "x_train", "gallery");
        user.run("audit");
        clickFinding(user, *headingOf(user, "Leaked between splits").child(0));
        user.click("keepOne");
        QCOMPARE(user.label("auditDetail"), "Kept test 1. Excluded 1 sample.");
        QCOMPARE(decisionsOf(user), QStringList{"x_train 9"});
        openFinding(user, "Blank samples");
        QVERIFY(!user.widget<QAbstractButton>("keepOne").isEnabled());
        user.click("excludeFinding");
        QCOMPARE(decisionsOf(user), (QStringList{"x_train 6", "x_train 9"}));

        ui::SampleSession& session = user.window().samples();
        session.setEdits(session.anchor().location, std::make_shared<const Edits>(Edits{
                                                        {"x_train", SplitEdits{{2, SampleEdit{true}}}}}));
        openFinding(user, "Conflicting labels");
        user.click("keepOne");
        QCOMPARE(user.label("auditDetail"), "There is nothing left to exclude.");
    }

    void allFindingsSpareWhatHasBeenMended() {
        const Scratch scratch;
        Driver user;
        openArray(user, writeFaultySet(scratch), "x_test", "gallery");
        QVERIFY(!ui::auditFindings(user.window()));
        user.run("audit");
        QVERIFY(ui::auditFindings(user.window()) ==
                (ui::SamplesByArray{{"x_test", {8}}, {"x_train", {3, 5, 6, 7, 9}}}));
        openFinding(user, "Likely wrong labels");
        user.click("takePredicted");
        QCOMPARE(decisionsOf(user), QStringList{"x_test 8=1"});
        user.click("excludeFindings");
        QCOMPARE(decisionsOf(user), (QStringList{"x_test 8=1", "x_train 3", "x_train 5", "x_train 6",
                                                 "x_train 7", "x_train 9"}));
        user.run("audit");
        QCOMPARE(headingOf(user, "Likely wrong labels").text(1), "None in the rest");
    }

    void aCorrectedLabelNoLongerConflicts() {
        const Scratch scratch;
        Driver user;
        openArray(user, writeFaultySet(scratch), "x_test", "gallery");
        ui::SampleSession& session = user.window().samples();
        const SampleEdit corrected{.labels = {{"y_train", "0"}}};
        session.setEdits(session.anchor().location,
                         std::make_shared<const Edits>(Edits{{"x_train", SplitEdits{{3, corrected}}}}));
        user.run("audit");
        QCOMPARE(headingOf(user, "Conflicting labels").text(1), "None");
    }

    void duplicatesAreExcludedWithoutAnAudit() {
        const Scratch scratch;
        Driver user;
        openArray(user, writeFaultySet(scratch), "x_train", "gallery");
        user.window().samples().select({{0, 3}, {0, 4}, {0, 5}, {0, 9}}, std::nullopt);
        user.run("excludeDuplicates");
        QVERIFY(user.banner().startsWith("Excluded 1 duplicate among the 4 samples selected"));
        QCOMPARE(decisionsOf(user), QStringList{"x_train 5"});
        user.window().samples().select({}, std::nullopt);
        user.run("excludeDuplicates");
        QCOMPARE(decisionsOf(user), (QStringList{"x_train 3", "x_train 5"}));
    }

    void aTableHasIdenticalRows() {
        const Scratch scratch;
        Driver user;
        user.window().showSource(scratch.write("rows.csv", "text,size\na,1\nb,1\na,1\na,2\n"),
                                 ui::ShowArray{.view = "samples"});
        user.waitUntilIdle();
        user.run("audit");
        QCOMPARE(headingOf(user, "Outliers").text(1), "Not checked");
        QCOMPARE(openFinding(user, "Identical rows"), (QStringList{"all 0: group 1", "all 2: group 1"}));
        user.run("excludeDuplicates");
        QCOMPARE(decisionsOf(user).size(), 1);
        QVERIFY(decisionsOf(user)[0].endsWith(" 2"));
    }

    void itCanBeCancelledGoesStaleAndKeepsNoFileOpen() {
        const Scratch scratch;
        const std::string path = writeFaultySet(scratch);
        Driver user;
        openArray(user, path, "x_train", "gallery");
        user.trigger("audit");
        user.widget<QAbstractButton>("cancelAudit").click();
        user.waitUntilIdle();
        QCOMPARE(user.label("auditStatus"), "The audit was cancelled.");
        QVERIFY(!ui::auditFindings(user.window()));

        user.run("audit");
        user.window().sources().open(path);
        user.waitUntilIdle();
        user.window().showPage(*user.window().findChild<QWidget*>("auditPage"), true);
        QVERIFY(user.label("auditStatus").contains("has been reloaded"));
        QCOMPARE(user.widget<QTreeWidget>("findings").topLevelItemCount(), 0);
        QVERIFY(!ui::auditFindings(user.window()));

        user.run("audit");
        auto& findings = user.widget<QTreeWidget>("findings");
        Q_EMIT findings.itemActivated(&headingOf(user, "Leaked between splits"), 0);
        user.window().sources().close(path);
        QVERIFY(!findings.isVisible());
        QTRY_VERIFY_WITH_TIMEOUT(!isOpenAsSource(path), 20'000);
    }
};

namespace {
const bool hasAuditPageTest = addSuite<AuditPageTest>();
}

} // namespace tg::test

#include "audit_page_test.moc"
