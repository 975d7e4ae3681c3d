#include "core/samples/curation/edit_store.h"
#include "tests/support/cli.h"
#include "tests/ui/made_files.h"
#include "tests/ui/pictures/made_pictures.h"
#include "tests/ui/suites.h"
#include "ui/features/samples/curation/curator.h"

#include <QApplication>
#include <QClipboard>
#include <QListWidget>
#include <QMenu>

#include <filesystem>

namespace tg::test {
namespace {

/// A sample's pixels all have its shade, and its label is that modulo 3. The model always predicts 2.
std::string writeShades(const Scratch& scratch, const std::vector<uint8_t>& shades) {
    const auto count = std::ssize(shades);
    writeNpy(scratch, "set/test/images.npy", DType::UInt8, {count, 8, 8},
             [&](int64_t i) { return shades[i / 64]; });
    writeNpy(scratch, "set/test/labels.npy", DType::Int64, {count},
             [&](int64_t i) { return int64_t{shades[i] % 3}; });
    writeNpy(scratch, "set/test/logits.npy", DType::Float32, {count, 3},
             [](int64_t i) { return static_cast<float>(i % 3); });
    writeNpy(scratch, "set/train/images.npy", DType::UInt8, {4, 8, 8},
             [](int64_t i) { return static_cast<uint8_t>(100 + i / 64); });
    writeNpy(scratch, "set/train/labels.npy", DType::Int64, {4}, [](int64_t i) { return i % 3; });
    return scratch.path("set");
}

/// A window on the test split, at its first sample.
class Reviewer : public Driver {
public:
    explicit Reviewer(const std::string& path) : m_path(path) {
        window().showSource(path, ui::ShowArray{"test/images", "gallery"});
        settle();
        goTo(0);
    }

    ui::SampleSession& session() { return window().samples(); }
    void settle() {
        waitUntilIdle();
        waitUntilDrawn();
    }
    void goTo(int row) {
        clickItem(*this, gridOf(*this), row);
        gridOf(*this).setFocus();
    }
    /// Without waiting between them. A line break is Enter.
    static void hammer(const QString& keys) {
        for (const QChar key : keys) {
            QWidget* focus = QApplication::focusWidget();
            key == u'\n' ? QTest::keyClick(focus, Qt::Key_Return) : QTest::keyClick(focus, key.toLatin1());
        }
    }
    QStringList choices() {
        QStringList texts;
        for (const QListWidgetItem* item : widget<QListWidget>("choices").findItems({}, Qt::MatchContains))
            texts << item->text();
        return texts;
    }
    /// Those of the split on show, as "0x 1>2 3#dark".
    QString edits() {
        settle();
        QStringList words;
        for (int64_t index = 0; index < session().content()->table.count; ++index) {
            const SampleEdit* edit = session().content()->editOf({0, index});
            if (!edit)
                continue;
            std::string word = std::to_string(index) + (edit->isExcluded ? "x" : "") +
                               (edit->labels.empty() ? "" : ">" + edit->labels.begin()->second);
            for (const std::string& tag : edit->tags)
                word += "#" + tag;
            words << QString::fromStdString(word);
        }
        return words.join(u' ');
    }
    void reload() {
        window().sources().reload(m_path);
        settle();
    }

private:
    Location m_path;
};

const std::vector<uint8_t> usualShades{0, 1, 2, 3, 4, 5, 6, 7};

} // namespace

class CurationTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void quickKeysEachFindTheirSample() {
        const Scratch scratch;
        Reviewer user(writeShades(scratch, usualShades));
        Reviewer::hammer("hxxtdark\nt\nl\nlhat\nx");
        QCOMPARE(user.edits(), "0x 1x 2#dark 3#dark 4>2 5>hat 6x");
        QCOMPARE(user.session().rows()->ownIndices(), (std::vector<int64_t>{2, 3, 4, 5, 7}));
        QCOMPARE(user.session().current()->index, 7);
        const ui::SampleContent& content = *user.session().content();
        QCOMPARE(content.dataset->classes[content.own().classOf[5]].caption(), "3 hat");
        QVERIFY(content.predictions && !content.predictions->isMistake(4) &&
                content.predictions->isMistake(5));
        QCOMPARE(user.banner(), "");
    }

    void undoAndRedoHaveTitlesAndLeaveTextBoxesAlone() {
        const Scratch scratch;
        Reviewer user(writeShades(scratch, usualShades));
        Reviewer::hammer("xx");
        user.press("Ctrl+Z");
        QCOMPARE(user.edits(), "0x");
        QCOMPARE(user.window().findChild<QAction*>("undoEdit")->text(), "Undo: Exclude sample 0");
        user.press("Ctrl+Shift+Z");
        QCOMPARE(user.edits(), "0x 1x");
        user.press("Ctrl+Shift+K");
        Reviewer::hammer("xtl");
        QCOMPARE(user.text("where"), "xtl");
        user.press("Ctrl+Z");
        QCOMPARE(user.text("where"), "");
        QCOMPARE(user.edits(), "0x 1x");
        user.run("discardEdits");
        QCOMPARE(user.edits(), "");
        user.click("undoEditButton");
        QCOMPARE(user.edits(), "0x 1x");
    }

    void theMouseAloneEditsASelection() {
        const Scratch scratch;
        Reviewer user(writeShades(scratch, usualShades));
        user.session().select({{0, 0}, {0, 1}}, SampleRef{0, 1});
        user.click("excludeSamplesButton");
        QCOMPARE(user.edits(), "0x 1x");
        user.click("excludeSamplesButton");
        user.click("relabelSamplesButton");
        QCOMPARE(user.choices(), (QStringList{"Each one's prediction", "0", "1", "2"}));
        clickItem(user, user.widget<QListWidget>("choices"), 2);
        // The other has that label already.
        QCOMPARE(user.edits(), "0>1");
        user.click("relabelSamplesButton");
        clickItem(user, user.widget<QListWidget>("choices"),
                  user.choices().indexOf("Back to the stored label"));
        user.click("tagSamplesButton");
        Reviewer::hammer("b, <i>\n");
        QCOMPARE(user.edits(), "0#<i>#b 1#<i>#b");
        user.click("tagSamplesButton");
        clickItem(user, user.widget<QListWidget>("choices"), user.choices().indexOf("Remove: b"));
        QCOMPARE(user.edits(), "0#<i> 1#<i>");
    }

    void onlyKeysMoveOnAndUndoGoesBack() {
        const Scratch scratch;
        Reviewer user(writeShades(scratch, usualShades));
        user.click("tagSamplesButton");
        Reviewer::hammer("odd\n");
        user.click("relabelSamplesButton");
        Reviewer::hammer("1\n");
        user.run("excludeSamples");
        QCOMPARE(user.edits(), "0x>1#odd");
        user.goTo(3);
        Reviewer::hammer("hxx");
        QCOMPARE(user.edits(), "0x>1#odd 3x 4x");
        user.press("Ctrl+Z");
        QTRY_COMPARE(user.session().targets(), (std::vector<SampleRef>{{0, 4}}));
        Reviewer::hammer("h");
        user.settle();
        user.goTo(7);
        user.press("Ctrl+Shift+Z");
        QTRY_COMPARE(user.session().targets(), (std::vector<SampleRef>{{0, 4}}));
        QVERIFY(user.window()
                    .findChild<QAction*>("editSamples")
                    ->menu()
                    ->actions()
                    .contains(user.window().findChild<QAction*>("excludeDuplicates")));
    }

    void eachArrayOfLabelsKeepsItsCorrections() {
        const Scratch scratch;
        const std::string path = writeShades(scratch, usualShades);
        writeNpy(scratch, "set/test/coarse.npy", DType::Int64, {8}, [](int64_t i) { return i % 2; });
        using Labels = std::map<std::string, std::string>;
        Reviewer user(path);
        const auto relabel = [&](const std::optional<std::string>& array, const QString& label) {
            user.session().change([&](ui::SampleChoice& choice) {
                choice.labels = ui::LabelChoice{{}, array};
            });
            user.settle();
            user.run("relabelSamples");
            user.type("choiceText", label);
            user.settle();
        };
        relabel("test/labels", "2");
        relabel("test/coarse", "1");
        QCOMPARE(Reviewer(path).session().content()->editOf({0, 0})->labels,
                 (Labels{{"test/coarse", "1"}, {"test/labels", "2"}}));
    }

    void theWindowsEndWaitsForTheFile() {
        const Scratch scratch;
        const std::string path = writeShades(scratch, usualShades);
        {
            const Reviewer user(path);
            Reviewer::hammer("xxl0\n");
        }
        writeShades(scratch, {7, 6, 5, 4, 3, 2, 1, 0});
        const CliResult clean = runCli({"samples", path, "--split=test", "--edits", "--where",
                                        "excluded or (label == 0 and index == 5)", "--json"});
        QVERIFY2(clean.out.find("[5, 6, 7]") != std::string::npos, (clean.out + clean.err).c_str());
        Reviewer user(path);
        QCOMPARE(user.edits(), "5>0 6x 7x");
        Reviewer::hammer("x");
        QVERIFY(!user.window().close());
        QTRY_VERIFY(!user.window().isVisible());
    }

    void aReloadNeverShowsAnEditOnAnotherSample() {
        const Scratch scratch;
        Reviewer user(writeShades(scratch, usualShades));
        Reviewer::hammer("xx");
        QCOMPARE(user.edits(), "0x 1x");
        const SourcePtr old = user.session().anchor().source;
        bool hasStrayed = false;
        const QObject listener;
        connect(&user.session(), &ui::SampleSession::contentChanged, &listener, [&] {
            const ui::SampleContentPtr& content = user.session().content();
            hasStrayed |= content && content->editOf({0, content->anchor.source == old ? 3 : 0});
        });
        writeShades(scratch, {9, 2, 3, 1, 4, 5, 6, 7});
        user.reload();
        QCOMPARE(user.edits(), "3x");
        QVERIFY(!hasStrayed);
        QCOMPARE(user.banner(), "The source has changed: the edits of 1 sample are kept, but not applied.");
        writeShades(scratch, usualShades);
        user.reload();
        QCOMPARE(user.edits(), "0x 1x");
    }

    void twoWindowsShareTheirEdits() {
        const Scratch scratch;
        const std::string path = writeShades(scratch, usualShades);
        Reviewer one(path);
        Reviewer other(path);
        other.run("excludeSamples");
        one.goTo(3);
        one.run("excludeSamples");
        QCOMPARE(one.edits(), "0x 3x");
        QEvent activation(QEvent::WindowActivate);
        QApplication::sendEvent(&other.window(), &activation);
        QCOMPARE(other.edits(), "0x 3x");
    }

    void aFailureToSaveIsToldAndTriedAgain() {
        const Scratch scratch;
        const std::string path = writeShades(scratch, usualShades);
        qputenv(editsFolderVariable, scratch.write("blocked", "").c_str());
        const auto restore = qScopeGuard([] { qunsetenv(editsFolderVariable); });
        Reviewer user(path);
        Reviewer::hammer("xx");
        QCOMPARE(user.edits(), "0x 1x");
        QVERIFY2(user.banner().startsWith("The edits are not saved"), qPrintable(user.banner()));
        QVERIFY(!user.window().close() && user.banner().endsWith("Quit again to lose them."));
        std::filesystem::remove(scratch.path("blocked"));
        user.waitUntil([&] { return user.banner() == "The edits are saved now."; }, "another attempt");
        QCOMPARE(Reviewer(path).edits(), "0x 1x");
    }

    void aDamagedFileIsLeftAlone() {
        const Scratch scratch;
        const std::string path = writeShades(scratch, usualShades);
        const EditStore store(path);
        QVERIFY(store.replace({}, "{"));
        Reviewer user(path);
        QVERIFY2(user.banner().startsWith("The saved edits cannot be read"), qPrintable(user.banner()));
        Reviewer::hammer("x");
        QCOMPARE(user.edits(), "");
        QCOMPARE(readFile(store.path()), "{");
        QCOMPARE(runCli({"samples", path, "--split=test", "--edits"}).status, 2);
        user.run("whereEditsAre");
        QVERIFY(user.banner().endsWith(QString::fromStdString(store.path())));
    }

    void indicesGoThroughTheClipboardAndEditsAcrossSplits() {
        const Scratch scratch;
        Reviewer user(writeShades(scratch, usualShades));
        QClipboard& clipboard = *QApplication::clipboard();
        clipboard.setText("array([5, 2, ..., 3])");
        user.press("Ctrl+V");
        QVERIFY(user.banner().contains("cut short"));
        clipboard.setText("tensor([5, 2, 3])");
        user.press("Ctrl+V");
        user.run("copyIndices");
        QCOMPARE(clipboard.text(), "[5, 2, 3]");
        clipboard.setText("4,train:1-2");
        user.press("Ctrl+V");
        user.press("Ctrl+A");
        user.press("Ctrl+Shift+I");
        QCOMPARE(clipboard.text(), R"({"test": [4], "train": [1, 2]})");
        ui::Curator::of(user.window())
            .edit("Drop", user.session().anchor(), *user.session().content()->dataset,
                  user.session().targets(),
                  [](const SampleRef& sample, SampleEdit& edit) { edit.isExcluded = sample.index != 1; });
        QCOMPARE(user.edits(), "4x");
        QCOMPARE(user.session().content()->edits->at("train/images").begin()->first, 2);
        user.run("undoEdit");
        user.settle();
        QVERIFY(user.session().content()->edits->empty());
    }
};

namespace {
const bool hasCurationTest = addSuite<CurationTest>();
}

} // namespace tg::test

#include "curation_test.moc"
