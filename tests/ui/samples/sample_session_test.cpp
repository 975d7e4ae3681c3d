#include "tests/support/small_datasets.h"
#include "tests/ui/made_files.h"
#include "tests/ui/pictures/made_pictures.h"
#include "tests/ui/suites.h"
#include "ui/state/view_flags.h"
#include "ui/support/text.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QCommandLineParser>
#include <QMenu>
#include <QTableView>
#include <QToolButton>

#include <filesystem>

namespace tg::test {
namespace {

using Indices = std::vector<int64_t>;

template <typename Value>
Block blockFrom(DType dtype, const Shape& shape, const std::function<Value(int64_t)>& valueAt) {
    Block block = Block::allocate(dtype, shape);
    for (int64_t position = 0; Value & value : block.writable<Value>())
        value = valueAt(position++);
    return block;
}

Block shades(int64_t count) {
    return blockFrom<uint8_t>(DType::UInt8, {count, 4, 4}, [](int64_t i) { return i / 16 * 10 + i % 2; });
}

Block thirds(int64_t count) {
    return blockFrom<uint8_t>(DType::UInt8, {count}, [](int64_t i) { return i % 3; });
}

ui::SampleGrid& tiles(Driver& user) {
    return static_cast<ui::SampleGrid&>(user.widget<QListView>("samples"));
}

/// As the gallery has them.
Indices shownIn(Driver& user) {
    user.waitUntilDrawn();
    Indices indices;
    std::ranges::transform(tiles(user).samples().samples(), std::back_inserter(indices), &SampleRef::index);
    return indices;
}

QString captionAt(Driver& user, int row) {
    user.waitUntilDrawn();
    return tiles(user).samples().index(row).data().toString();
}

void clickAt(Driver& user, const QString& list, int row, Qt::KeyboardModifiers keys = {}) {
    auto& view = user.widget<QListView>(list);
    QTest::mouseClick(view.viewport(), Qt::LeftButton, keys,
                      view.visualRect(view.model()->index(row, 0)).center());
    user.waitUntilDrawn();
}

void pick(QMenu& menu, const QString& text) {
    Q_EMIT menu.aboutToShow();
    for (QAction* action : menu.actions()) {
        if (action->text() == text)
            return action->trigger();
    }
    throw std::runtime_error("the menu has no " + text.toStdString());
}

void openWith(Driver& user, const QStringList& words) {
    QCommandLineParser parser;
    ui::declareViewFlags(parser);
    if (!parser.parse(words))
        throw std::runtime_error(parser.errorText().toStdString());
    user.window().showSource(ui::toLocation(parser.positionalArguments().first()), ui::readViewFlags(parser));
    user.waitUntilIdle();
}

} // namespace

/// Joins, roles, and the one filter, order and selection.
class SampleSessionTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;

    /// Labels run 0, 1, 2, 0 and so on.
    std::string writeImages() {
        return writeNpz(
            m_scratch.path("set.npz"),
            {{"x_train", shades(9)}, {"y_train", thirds(9)}, {"x_test", shades(6)}, {"y_test", thirds(6)}});
    }

    /// For the test split. Samples 1 and 5 are mistaken for class 0, and the latter more surely.
    std::string writeEvaluation(float firstLoss = 0.5F) {
        const std::vector<float> probabilities{.8F, .1F, .1F, .6F, .3F, .1F, .1F, .2F, .7F,
                                               .5F, .3F, .2F, .1F, .8F, .1F, .9F, .0F, .1F};
        const std::string made =
            writeNpz(m_scratch.path("next.npz"),
                     {{"probs", blockOf(DType::Float32, {6, 3}, probabilities)},
                      {"loss", blockOf<float>(DType::Float32, {6}, {firstLoss, 3, 1, NAN, 0.25F, 2})},
                      {"history", thirds(4)}});
        std::filesystem::rename(made, m_scratch.path("eval.npz"));
        return m_scratch.path("eval.npz");
    }

    void joinEvaluation(Driver& user) {
        user.drop({writeImages()});
        user.drop({writeEvaluation()});
        user.click("join");
    }

private Q_SLOTS:
    void aDroppedEvaluationLeadsToTheSurestMistakes() {
        Driver user;
        user.drop({writeImages()});
        QCOMPARE(user.window().shown().array->name, "x_train");
        user.drop({writeEvaluation()});
        QCOMPARE(user.label("joinOffer"),
                 "eval.npz has columns for the samples of test in set.npz: probs, loss, by position. "
                 "Of another length, and left out: history (4 rows).");
        user.click("join");
        QCOMPARE(user.window().shown().array->name, "x_test");
        QCOMPARE(user.widget<QComboBox>("predictions").currentText(), "probs");
        QCOMPARE(captionAt(user, 0), "0 ✓ 0.80");
        user.click("mistakes");
        QCOMPARE(shownIn(user), (Indices{5, 1}));
        QCOMPARE(captionAt(user, 0), "2 → 0 0.90");
        QCOMPARE(user.label("summary"), "2 of 6 samples");

        user.choose("predictions", "None");
        QCOMPARE(shownIn(user), (Indices{0, 1, 2, 3, 4, 5}));
        QCOMPARE(captionAt(user, 5), "2");
    }

    void thePaneShowsTheSampleThatAnEditWouldTake() {
        Driver user;
        joinEvaluation(user);
        clickAt(user, "samples", 4);
        user.choose("sortBy", "index");
        user.click("descending");
        QCOMPARE(user.window().samples().targets(), (std::vector{SampleRef{0, 4}}));
        QVERIFY(user.label("sampleTitle").startsWith("Sample 4,"));
    }

    void aColumnOfScoresForEachClassIsTakenAsOne() {
        Driver user;
        user.drop(
            {m_scratch.write("oof.csv", "label,p_dog,p_cat\ncat,0.25,0.75\ndog,0.125,0.875\n,0.5,0.5\n")});
        QCOMPARE(user.widget<QComboBox>("predictions").currentText(), "p_*");
        for (const char* column : {"p_*", "p_cat", "p_dog"}) {
            user.choose("predictions", column);
            user.type("where", "pred == 'cat' and mistake.notna() and mistake");
            QCOMPARE(user.window().samples().rows()->ownIndices(), Indices{1});
        }
        user.type("where", "mistake.isna()");
        QCOMPARE(user.window().samples().rows()->ownIndices(), Indices{2});
    }

    void theSelectionStaysWithItsFileWhenAnotherIsAdded() {
        std::filesystem::create_directories(m_scratch.path("pets/cat"));
        for (const char* name : {"b", "c", "d"})
            m_scratch.write(fmt::format("pets/cat/{}.png", name), flatPng({4, 4}, 0xff808080));
        Driver user;
        user.drop({m_scratch.path("pets")});
        user.waitUntilIdle();
        clickAt(user, "samples", 1);
        m_scratch.write("pets/cat/a.png", flatPng({4, 4}, 0xff808080));
        user.press("F5");
        user.waitUntilIdle();
        QCOMPARE(shownIn(user).size(), 4);
        QCOMPARE(user.window().samples().selected(), (std::vector{SampleRef{0, 2}}));
        QCOMPARE(user.window().samples().current()->index, 2);
    }

    void twoThatAreDroppedTogetherAreOfferedToo() {
        Driver user;
        user.window().showSources({writeImages(), writeEvaluation()});
        user.waitUntilIdle();
        QVERIFY(user.label("joinOffer").contains("samples of test"));
    }

    void filtersAndOrdersCombine() {
        Driver user;
        joinEvaluation(user);
        user.choose("sortBy", "loss");
        QCOMPARE(shownIn(user), (Indices{4, 0, 2, 5, 1, 3}));
        user.click("descending");
        QCOMPARE(shownIn(user), (Indices{1, 5, 2, 0, 4, 3}));
        user.type("where", "loss < 2.5");
        clickAt(user, "classes", 1);
        clickAt(user, "classes", 3, Qt::ControlModifier);
        QCOMPARE(shownIn(user), (Indices{5, 2, 0}));
        QCOMPARE(user.widget<QListView>("classes").model()->index(2, 0).data(Qt::UserRole).toString(), "1");
        user.type("where", "label != pred");
        QCOMPARE(shownIn(user), Indices{5});
        user.click("condition");
        QCOMPARE(shownIn(user), (Indices{1, 5}));
        user.click("showAll");
        QCOMPARE(user.text("where"), "");
        QCOMPARE(shownIn(user), (Indices{1, 5, 2, 0, 4, 3}));
    }

    void aBadExpressionIsMarkedAtItsPlace() {
        Driver user;
        joinEvaluation(user);
        auto& box = user.widget<QLineEdit>("where");
        const QSize room = tiles(user).size();
        box.setText("'é' == 'é' and lost > 1");
        QTest::keyClick(&box, Qt::Key_Return);
        QCOMPARE(box.selectedText(), "lost");
        QVERIFY2(
            user.label("sampleProblem").startsWith("Not applied. At character 16: there is no column 'lost'"),
            qPrintable(user.label("sampleProblem")));
        QCOMPARE(shownIn(user).size(), 6);
        QCOMPARE(tiles(user).size(), room);
    }

    void anOpenedSampleKeepsItsCaptionAndTheOrder() {
        Driver user;
        joinEvaluation(user);
        user.click("mistakes");
        QCOMPARE(shownIn(user), (Indices{5, 1}));
        clickAt(user, "samples", 0);
        user.press("Return");
        QCOMPARE(user.view(), "Image");
        QCOMPARE(user.label("itemCaption"), "2 → 0 0.90");
        QCOMPARE(user.label("itemCount"), "(1 of the 2 listed)");
        user.press("]");
        QCOMPARE(user.text("slice").section(u',', 0, 0), "1");
        QCOMPARE(user.label("itemCaption"), "1 → 0 0.60");
        QVERIFY(!user.widget<QToolButton>("nextItem").isEnabled());
        user.press("Esc");
        QCOMPARE(shownIn(user), (Indices{5, 1}));
        QCOMPARE(user.window().samples().targets(), std::vector{(SampleRef{0, 1})});
    }

    void theChoiceOutlastsViewsAndReloads() {
        Driver user;
        joinEvaluation(user);
        user.type("where", "loss >= 1");
        user.choose("sortBy", "loss");
        clickAt(user, "samples", 1);
        user.clickTab("Heatmap");
        user.clickTab("Gallery");
        user.press("F5");
        user.waitUntilIdle();
        QCOMPARE(shownIn(user), (Indices{2, 5, 1}));
        QCOMPARE(tiles(user).selectedSamples(), (std::vector<SampleRef>{{0, 5}}));

        user.window().sources().reload(writeEvaluation(9));
        user.waitUntilIdle();
        QCOMPARE(shownIn(user), (Indices{2, 5, 1, 0}));
        QCOMPARE(user.label("summary"), "4 of 6 samples · 1 selected");
    }

    void aFilterThatCannotBeFollowedShowsNothing() {
        Driver user;
        joinEvaluation(user);
        user.type("where", "loss >= 1");
        std::filesystem::rename(writeNpz(m_scratch.path("next.npz"), {{"other", thirds(6)}}),
                                m_scratch.path("eval.npz"));
        user.window().sources().reload(m_scratch.path("eval.npz"));
        user.waitUntilIdle();
        QCOMPARE(shownIn(user), Indices());
        QVERIFY(user.label("sampleProblem").contains("no column 'loss'"));

        user.window().sources().close(m_scratch.path("eval.npz"));
        QCOMPARE(shownIn(user).size(), 6);
        QCOMPARE(user.text("where"), "");
    }

    void whatIsHiddenIsNoLongerSelected() {
        Driver user;
        joinEvaluation(user);
        user.type("where", "index < 3");
        QTest::keyClick(&tiles(user), Qt::Key_A, Qt::ControlModifier);
        user.click("showAll");
        QCOMPARE(user.window().samples().selected(), std::vector<SampleRef>());
        clickAt(user, "samples", 1);
        clickAt(user, "samples", 4, Qt::ControlModifier);
        user.type("where", "index > 2");
        QCOMPARE(user.window().samples().targets(), (std::vector<SampleRef>{{0, 4}}));
    }

    void aScatteredSelectionIsPaintedAndCanBeAmended() {
        Driver user;
        user.drop({writeNpz(m_scratch.path("many.npz"), {{"images", shades(6000)}})});
        std::vector<SampleRef> every;
        for (int64_t index = 0; index < 6000; index += 2)
            every.push_back({0, index});
        user.window().samples().select(every, std::nullopt);
        QVERIFY(tiles(user).samples().textOf(2).isSelected && !tiles(user).samples().textOf(3).isSelected);
        clickAt(user, "samples", 3, Qt::ControlModifier);
        QCOMPARE(user.label("summary"), "6,000 samples · 3,001 selected");
        clickAt(user, "samples", 2, Qt::ControlModifier);
        QCOMPARE(user.label("summary"), "6,000 samples · 3,000 selected");
        clickAt(user, "samples", 8);
        QCOMPARE(user.label("summary"), "6,000 samples · 1 selected");
    }

    void captionsAndThePaneShowTheSamplesOwnValues() {
        Driver user;
        joinEvaluation(user);
        user.choose("sortBy", "loss");
        pick(*user.widget<QToolButton>("captions").menu(), "loss");
        pick(*user.widget<QToolButton>("captions").menu(), "pred");
        QCOMPARE(captionAt(user, 0), "loss 0.25 pred 1");
        clickAt(user, "samples", 3);
        user.waitUntilIdle();
        const QAbstractItemModel& page = *user.widget<QTableView>("sampleValues").model();
        QStringList cells;
        for (int row = 0; row < page.rowCount(); ++row)
            cells << page.index(row, 0).data(Qt::AccessibleTextRole).toString();
        QCOMPARE(cells.join("; "),
                 "y_test: 2; pred: 0; confidence: 0.9; loss: 2.0; mistake: True; probs: [0.9 0.0 0.1]");
    }

    void aTableOfPredictionsFindsItsPicturesByPath() {
        for (const char* name : {"cat/a", "cat/b", "dog/c"})
            m_scratch.write(fmt::format("photos/{}.png", name), flatPng({4, 4}, 0));
        Driver user;
        user.drop({m_scratch.path("photos")});
        user.waitUntilIdle();
        user.drop({m_scratch.write("preds.csv",
                                   "path,pred,confidence\n/data/dog/c.png,cat,0.75\n/data/cat/a.png,cat,0.5\n"
                                   "/data/cat/gone.png,dog,1\n")});
        QVERIFY2(user.label("joinOffer")
                     .endsWith("by path. It has no row for 1 sample. No sample has the key of 1 row."),
                 qPrintable(user.label("joinOffer")));
        user.click("join");
        QCOMPARE((QStringList{captionAt(user, 0), captionAt(user, 1), captionAt(user, 2)}),
                 (QStringList{"cat ✓ 0.50", "cat → –", "dog → cat 0.75"}));

        // Labels from there go by the key too.
        user.choose("labels", "preds.csv: pred");
        user.choose("predictions", "None");
        QCOMPARE((QStringList{captionAt(user, 0), captionAt(user, 1), captionAt(user, 2)}),
                 (QStringList{"cat", "(no label)", "cat"}));
        pick(*user.widget<QToolButton>("joinOptions").menu(), "By position");
        QCOMPARE(captionAt(user, 2), "dog");
        pick(*user.widget<QToolButton>("joinOptions").menu(), "Remove its columns");
        QCOMPARE(captionAt(user, 1), "cat");
        QVERIFY(user.window().samples().content()->joins.empty());
    }

    void resultsInAnotherOrderAreReported() {
        Driver user;
        user.drop({writeImages()});
        const Block shuffled = blockOf<int64_t>(DType::Int64, {6}, {2, 1, 0, 0, 1, 2});
        user.drop({writeNpz(m_scratch.path("shuffled.npz"), {{"labels", shuffled}, {"pred", shuffled}})});
        QVERIFY2(user.label("joinOffer").contains("labels differs from the label of 2 samples"),
                 qPrintable(user.label("joinOffer")));

        // Rows that name their samples find them.
        const Block indices = blockOf<int64_t>(DType::Int64, {6}, {2, 1, 0, 3, 4, 5});
        user.drop({writeNpz(m_scratch.path("numbered.npz"),
                            {{"indices", indices}, {"labels", shuffled}, {"pred", shuffled}})});
        QVERIFY2(user.label("joinOffer").endsWith("test in set.npz: labels, pred, by indices."),
                 qPrintable(user.label("joinOffer")));
        user.click("join");
        user.click("mistakes");
        QCOMPARE(shownIn(user), Indices());
    }

    void predictionsOfAnotherLengthAreReported() {
        Driver user;
        user.drop({writeImages()});
        user.drop({writeNpz(m_scratch.path("short.npz"), {{"pred", thirds(5)}})});
        QVERIFY2(
            user.label("joinOffer").contains(QRegularExpression("does not fit.*9 samples: 'pred' has 5")),
            qPrintable(user.label("joinOffer")));
        QVERIFY_THROWS_EXCEPTION(std::runtime_error, user.click("join"));
    }

    void aCommandBringsBackTheJoinTheFilterAndTheOrder() {
        Driver user;
        joinEvaluation(user);
        user.click("mistakes");
        user.type("where", "loss > 0");
        pick(*user.widget<QToolButton>("captions").menu(), "loss");
        const QStringList words = user.window().commandLine().words;
        Driver other;
        openWith(other, words);
        QCOMPARE(shownIn(other), (Indices{5, 1}));
        QCOMPARE(captionAt(other, 0), "loss 2.0");
        QCOMPARE(other.window().commandLine().words, words);

        for (const char* wrong :
             {"--where=lost > 1", "--sort=probs", "--predictions=lost", "--on=lost", "--predicted=7",
              "--caption=lost", "--embedding=lost", "--colour-by=lost"}) {
            Driver mistaken;
            openWith(mistaken, QStringList(words) << wrong);
            QVERIFY2(mistaken.window().error().has_value(), wrong);
        }
    }

    void backReturnsToAFilterAndKeepsAJoin() {
        Driver user;
        joinEvaluation(user);
        user.type("where", "loss > 1");
        user.window().samples().browse([](ui::SampleChoice& choice) { choice.rows = {.classes = {"0"}}; });
        QCOMPARE(shownIn(user), (Indices{0, 3}));
        user.press("Ctrl+[");
        QCOMPARE(shownIn(user), (Indices{1, 5}));
    }
};

namespace {
const bool hasSampleSessionTest = addSuite<SampleSessionTest>();
}

} // namespace tg::test

#include "sample_session_test.moc"
