#include "core/samples/curation/edit_store.h"
#include "tests/support/cli.h"
#include "tests/support/files.h"
#include "tests/support/reading.h"
#include "tests/support/small_datasets.h"
#include "tests/ui/audit/look_alikes.h"
#include "tests/ui/export/exporting.h"
#include "tests/ui/made_files.h"
#include "tests/ui/suites.h"
#include "ui/features/samples/curation/curator.h"

#include <QListView>

#include <filesystem>

namespace tg::test {

class SampleExportTest : public QObject {
    Q_OBJECT

    /// The second image of each split is the same.
    static void openLeakyDataset(Driver& user, const Scratch& scratch) {
        scratch.write("in/train-images-idx3-ubyte", idxFile({3, 1, 2}, "abcdef"));
        scratch.write("in/train-labels-idx1-ubyte", idxLabels("012"));
        scratch.write("in/t10k-images-idx3-ubyte", idxFile({2, 1, 2}, "zycd"));
        scratch.write("in/t10k-labels-idx1-ubyte", idxLabels("07"));
        user.window().showSource(scratch.path("in"), ui::ShowArray{"train/images"});
        user.waitUntilIdle();
    }

    static std::string bytesOf(const std::string& path, const std::string& name) {
        return std::string(readWhole(path, name).data.text());
    }

    static void exclude(Driver& user, int64_t index) {
        user.window().samples().select({{0, index}}, SampleRef{0, index});
        user.run("excludeSamples");
    }

private Q_SLOTS:
    void theSampleHasAModelAndExportsItsSelection() {
        const Scratch scratch;
        Driver user;
        user.window().showSources(ui::sampleLocations());
        user.waitUntilIdle();
        const ui::SampleContentPtr content = user.window().samples().content();
        QCOMPARE(content->predictionColumn, "logits");
        QCOMPARE(content->embeddings.at(0), "embedding");
        auto& grid = user.widget<QListView>("samples");
        for (const int row : {4, 1})
            QTest::mouseClick(grid.viewport(), Qt::LeftButton,
                              row == 1 ? Qt::ControlModifier : Qt::NoModifier,
                              grid.visualRect(grid.model()->index(row, 0)).center());
        const Exporting dialog(user);
        QVERIFY(dialog.scope("The selection: 2 samples").isChecked());
        QVERIFY(!dialog.scope("Everything but the audit's findings: run an audit first").isEnabled());
        const std::string path = scratch.path("two.npz");
        dialog.choose("The selection", path);
        QVERIFY(dialog.write().startsWith("Wrote 2 samples"));
        QCOMPARE(bytesOf(path, "labels"), "\2\6");
        QCOMPARE(readWhole(path, "logits").shape, (Shape{2, 10}));
        QCOMPARE(datasetAt(path).classes.at(1).name, "Shirt");
    }

    void aLeakIsExportedAcrossItsSplits() {
        const Scratch scratch;
        Driver user;
        openLeakyDataset(user, scratch);
        showOnly(user, {{"test", 1}, {"train", 1}});
        const Exporting dialog(user);
        QVERIFY(dialog.scope("What is shown, in its order: 2 samples in 2 splits").isChecked());
        const std::string path = scratch.path("leak.npz");
        dialog.choose("What is shown", path);
        dialog.write();
        QCOMPARE(bytesOf(path, "images"), "cdcd");
        QCOMPARE(bytesOf(path, "labels"), "\7\1");
        QCOMPARE(bytesOf(path, "split"), "testtrain");
    }

    void excludedSamplesAreLeftOutUnlessOnlyTheyArePicked() {
        const Scratch scratch;
        Driver user;
        openLeakyDataset(user, scratch);
        Edits edits;
        edits["train/images"][1].isExcluded = true;
        edits["test/images"][0].labels = {{"test/labels", "2"}};
        giveEdits(user, edits);
        showOnly(user, {{"train", 1}});
        const Exporting dialog(user);
        QCOMPARE(dialog.scope("What is").text(), "What is shown, in its order: 1 sample, though excluded");
        QCOMPARE(dialog.scope("The cleaned split").text(),
                 "The cleaned split: 2 samples, without 1 excluded");
        dialog.choose("The cleaned dataset: 4 samples in 2 splits, without 1 excluded", scratch.path("clean"),
                      "IDX");
        dialog.write();
        QCOMPARE(bytesOf(scratch.path("clean-train-images-idx3-ubyte"), "data"), "abef");
        QCOMPARE(bytesOf(scratch.path("clean-test-labels-idx1-ubyte"), "data"), "\2\7");
    }

    void itWaitsForTheEditsAndThenCounts() {
        const Scratch scratch;
        Driver user;
        openLeakyDataset(user, scratch);
        ui::SampleSession& session = user.window().samples();
        session.setEdits(session.anchor().location, nullptr);
        const Exporting dialog(user);
        QVERIFY(dialog.remarks().startsWith("Waiting"));
        user.type("path", QString::fromStdString(scratch.path("early.npz")));
        QVERIFY(!dialog.mayWrite());
        Edits edits;
        edits["train/images"][0].isExcluded = true;
        giveEdits(user, edits);
        user.waitUntil([&] { return dialog.mayWrite(); }, "the plan");
        QCOMPARE(dialog.scope("The cleaned split").text(),
                 "The cleaned split: 2 samples, without 1 excluded");
        QVERIFY(!std::filesystem::exists(scratch.path("early.npz")));
    }

    void itWaitsForAnEditThatIsStillBeingMade() {
        const Scratch scratch;
        Driver user;
        openLeakyDataset(user, scratch);
        const Exporting dialog(user);
        dialog.choose("The cleaned split", scratch.path("out.npz"));
        const ui::SampleSession& session = user.window().samples();
        ui::Curator::of(user.window())
            .edit("Exclude", session.anchor(), *session.content()->dataset, {{0, 0}},
                  [](const SampleRef&, SampleEdit& edit) { edit.isExcluded = true; });
        user.widget<QPushButton>("writeSamples").click();
        user.waitUntil([&] { return dialog.mayWrite(); }, "the plan");
        dialog.write();
        QCOMPARE(bytesOf(scratch.path("out.npz"), "images"), "cdef");
    }

    void editsThatAreNotAppliedAreToldAndADamagedFileRefuses() {
        const Scratch scratch;
        {
            Driver user;
            openLeakyDataset(user, scratch);
            exclude(user, 0);
            scratch.write("in/train-images-idx3-ubyte", idxFile({3, 1, 2}, "xxcdef"));
            user.window().sources().reload(scratch.path("in"));
            user.waitUntilIdle();
            const Exporting dialog(user);
            dialog.choose("The cleaned dataset", scratch.path("out.npz"));
            QVERIFY2(dialog.remarks().contains("the edits of 1 sample are not applied"),
                     qPrintable(dialog.remarks()));
        }
        writeFile(EditStore(scratch.path("in")).path(), "{");
        Driver user;
        openLeakyDataset(user, scratch);
        const Exporting dialog(user);
        user.type("path", QString::fromStdString(scratch.path("out.npz")));
        QVERIFY(dialog.remarks().startsWith("The saved edits cannot be read") && !dialog.mayWrite());
    }

    void anAuditThatEndsOffersAllButItsFindings() {
        const Scratch scratch;
        Driver user;
        const Block train = noisePictures(3, 1);
        Block test = noisePictures(2, 1);
        std::ranges::fill(pixelsOf(test, 0), 50);
        openArray(user, writeNpz(scratch.path("set.npz"), {{"x_train", train}, {"x_test", test}}), "x_train",
                  "gallery");
        const Exporting dialog(user);
        QVERIFY(!dialog.scope("Everything but").isEnabled());
        user.run("audit");
        const std::string path = scratch.path("rest.npz");
        dialog.choose("Everything but", path);
        dialog.write();
        // The first of test is blank, and the second has leaked into train.
        QVERIFY(std::ranges::equal(readWhole(path, "train/indices").values<int64_t>(), std::vector{0, 2}));
        QVERIFY(std::ranges::equal(readWhole(path, "test/indices").values<int64_t>(), std::vector{1}));
    }

    void samplesOfAnotherSplitNameIt() {
        const Scratch scratch;
        Driver user;
        openLeakyDataset(user, scratch);
        showOnly(user, {{"test", 1}});
        for (const auto& [name, format] : {std::pair("a.npz", ""), {"a.parquet", ""}, {"a", "IDX"}}) {
            const Exporting dialog(user);
            dialog.choose("What is shown", scratch.path(name), format);
            dialog.write();
        }
        QCOMPARE(bytesOf(scratch.path("a.npz"), "split"), "test");
        QCOMPARE(bytesOf(scratch.path("a.parquet"), "split"), "test");
        QCOMPARE(bytesOf(scratch.path("a-test-images-idx3-ubyte"), "data"), "cd");
    }

    void exclusionsHoldWhicheverArrayIsOpenedFirst() {
        const Scratch scratch;
        const std::string path = scratch.path("rows.parquet");
        writeCounting(scratch, "in/emb.npy", {4, 5});
        writeCounting(scratch, "in/size.npy", {4});
        QCOMPARE(runCli({"samples", scratch.path("in"), "-o", path}).status, 0);
        const auto open = [&](Driver& user, const char* array) {
            user.window().showSource(path, ui::ShowArray{array, "samples"});
            user.waitUntilIdle();
            QCOMPARE(user.window().samples().anchor().array->name, array);
        };
        {
            Driver user;
            open(user, "table");
            exclude(user, 1);
            exclude(user, 2);
        }
        {
            Driver user;
            open(user, "emb");
            exclude(user, 2);
            exclude(user, 3);
            const Exporting dialog(user);
            dialog.choose("The cleaned dataset: 2 samples, without 2 excluded", scratch.path("out.npz"));
        }
        const CliResult rest = runCli({"samples", path, "--edits", "--where=not excluded", "--json"});
        QVERIFY2(rest.out.find(R"("indices": [0, 2])") != std::string::npos, rest.out.c_str());
    }

    void labelsThatAreGivenInTurnAreWrittenWithoutARemark() {
        const Scratch scratch;
        Driver user;
        openArray(user, writeNpz(scratch.path("set.npz"), {{"images", noisePictures(2, 1)}}), "images",
                  "gallery");
        for (const int64_t index : {0, 1}) {
            user.window().samples().select({{0, index}}, SampleRef{0, index});
            user.run("relabelSamples");
            user.type("choiceText", index == 0 ? "cat" : "dog");
            user.waitUntilIdle();
        }
        const Exporting dialog(user);
        dialog.choose("The cleaned dataset", scratch.path("out.npz"));
        QCOMPARE(dialog.remarks(), "");
        dialog.write();
        QCOMPARE(bytesOf(scratch.path("out.npz"), "labels"), "catdog");
    }

    void itRefusesItsSourceAndAFolderThatIsInUse() {
        const Scratch scratch;
        Driver user;
        const std::string source = writeNpz(
            scratch.path("set.npz"), {{"images", blockOf<uint8_t>(DType::UInt8, {2, 1, 2}, {1, 2, 3, 4})}});
        user.drop({source});
        const Exporting dialog(user);
        dialog.choose("The cleaned dataset", source);
        QVERIFY(!dialog.mayWrite());
        QVERIFY(user.label("note").contains("open as a source"));
        dialog.choose("The cleaned dataset", scratch.path(), "A folder of pictures");
        QVERIFY(!dialog.mayWrite());
        QCOMPARE(user.label("note"), "Choose a folder that is new or empty.");
    }

    void picturesOfSeveralSizesAreRefusedBeforehandOnlyAsAnArray() {
        const Scratch scratch;
        for (const auto& [name, side] : {std::pair("cat", 2), std::pair("dog", 3)}) {
            QImage picture(side, side, QImage::Format_Grayscale8);
            picture.fill(side);
            std::filesystem::create_directories(scratch.path("in/") + name);
            QVERIFY(picture.save(QString::fromStdString(scratch.path("in/") + name + "/a.png")));
        }
        Driver user;
        user.drop({scratch.path("in")});
        user.waitUntilIdle();
        const Exporting dialog(user);
        dialog.choose("The cleaned dataset", scratch.path("out.npz"));
        QVERIFY(!dialog.mayWrite());
        QVERIFY2(dialog.remarks().contains("sample 1 ('dog/a.png') is uint8 (3, 3)"),
                 qPrintable(dialog.remarks()));
        dialog.choose("The cleaned dataset", scratch.path("in/copy"), "A folder of pictures");
        QVERIFY(user.label("note").startsWith("Inside the source"));
        dialog.choose("The cleaned dataset", scratch.path("out"));
        dialog.write();
        QCOMPARE(readFile(scratch.path("out/dog/a.png")), readFile(scratch.path("in/dog/a.png")));
    }
};

namespace {
const bool hasSampleExportTest = addSuite<SampleExportTest>();
}

} // namespace tg::test

#include "sample_export_test.moc"
