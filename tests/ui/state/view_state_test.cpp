#include "core/work/runtime.h"
#include "tests/ui/state/view_kinds.h"
#include "tests/ui/suites.h"
#include "ui/state/view_flags.h"

#include <QCommandLineParser>
#include <QTest>

namespace tg::test {
namespace {

using namespace ui;

ArrayRef floatsCalled(const std::string& name, const Shape& shape, const std::string& readWarning = {}) {
    Array array = *arrayOf(name, Block::allocate(DType::Float32, shape));
    array.readWarning = readWarning;
    return {"/data/a.npz", nullptr, std::make_shared<const Array>(std::move(array))};
}

/// A state, with all that its intents need.
struct StateRig {
    StateRig() {
        for (const ViewKind* kind : kinds.all())
            views.add(*kind);
    }

    ViewUpdate arrive(const ArrayRef& shown, const Destination& destination = ShowArray{},
                      const std::optional<SavedView>& remembered = {}) {
        return state.arrive(shown, destination, remembered ? &*remembered : nullptr, {views, runtime});
    }
    ViewUpdate adjust(const Adjustment& adjustment) { return state.adjust(adjustment, {views, runtime}); }
    void type(const char* slice) { adjust(SetSlice{parseSlice(slice, state.slicing().shape())}); }
    void reloadAs(const Shape& shape) { last = arrive(floatsCalled("a", shape), Reload{"a"}, state.saved()); }

    /// The state as its flags say it, without the array's name.
    QString text() const {
        CommandLine command;
        writeViewFlags(state, command);
        return command.words.mid(1).join(u' ');
    }

    ViewKinds kinds;
    ViewCatalogue views;
    Runtime runtime{{.threads = 1}};
    ViewState state;
    ViewUpdate last;
};

const DisplaySettings zoomedIn{Zoom{2, 1, 1}};

} // namespace

class ViewStateTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void guessesTheViewUntilTheUserChoosesOne() {
        StateRig rig;
        rig.arrive(floatsCalled("a", {4, 5, 6}));
        QCOMPARE(rig.text(), "--slice=0, :, : --view=heatmap --axes=index,rows,columns");
        rig.type("1, 2");
        QCOMPARE(rig.text(), "--slice=1, 2, : --view=line --axes=index,index,columns");
        rig.adjust(ChooseView{"heatmap"}); // It needs a second axis, so an index gives way.
        QCOMPARE(rig.text(), "--slice=1, :, : --view=heatmap --axes=index,rows,columns");
        rig.type("1, 2");
        QCOMPARE(rig.state.view(), &rig.kinds.heatmap);

        rig.kinds.table.isOffered = false;
        QCOMPARE(rig.adjust(ChooseView{"table"}).scope, ViewUpdate::Scope::Nothing);
        QCOMPARE(rig.state.view(), &rig.kinds.heatmap);
    }

    void onlyALikeArrayTakesOverTheView() {
        StateRig rig;
        rig.arrive(floatsCalled("a", {120}));
        rig.adjust(SetShape{Shape{4, 5, 6}});
        rig.type(":, 3");
        rig.adjust(ChooseView{"table"});
        const QString set = rig.text();
        QVERIFY(!rig.arrive(floatsCalled("b", {120})).stopsPlaying);
        QCOMPARE(rig.text(), set);
        QVERIFY(rig.arrive(floatsCalled("c", {121})).stopsPlaying);
        QCOMPARE(rig.text(), "--slice=: --view=line --axes=columns");
    }

    void aRememberedViewWinsOverALikeArray() {
        StateRig rig;
        rig.arrive(floatsCalled("a", {4, 5, 6}));
        rig.adjust(SetPosition{0, 3});
        rig.adjust(SetRole{1, {AxisRole::Columns}});
        rig.adjust(RecordDisplay{zoomedIn});
        const std::optional<SavedView> left = rig.state.saved();
        rig.arrive(floatsCalled("b", {4, 5, 6}));
        QVERIFY(rig.state.display() == DisplaySettings());
        rig.type("0, 0");

        QVERIFY(rig.arrive(floatsCalled("a", {4, 5, 6}), ShowArray{}, left).restoresDisplay);
        QCOMPARE(rig.text(), "--slice=3, :, : --view=heatmap --axes=index,columns,rows --zoom=2,1,1");
        rig.arrive(floatsCalled("a", {4, 5, 6}), ShowArray{.view = "table"}, left);
        QCOMPARE(rig.text(), "--slice=3, :, : --view=table --axes=index,columns,rows");
    }

    void anOverridingViewReplacesAGuessButNotAChoice() {
        StateRig rig;
        const ArrayRef array = floatsCalled("a", {5, 6});
        rig.arrive(array);
        const std::optional<SavedView> guessed = rig.state.saved();
        rig.adjust(ChooseView{"heatmap"});
        const std::optional<SavedView> chosen = rig.state.saved();

        rig.kinds.table.otherwise = 20;
        rig.arrive(array, ShowArray{}, guessed);
        QCOMPARE(rig.state.view(), &rig.kinds.heatmap);
        rig.kinds.table.otherwise = ViewKind::overriding;
        rig.arrive(array, ShowArray{}, guessed);
        QCOMPARE(rig.state.view(), &rig.kinds.table);
        rig.arrive(array, ShowArray{}, chosen);
        QCOMPARE(rig.state.view(), &rig.kinds.heatmap);
        rig.arrive(array, Restore{*guessed});
        QCOMPARE(rig.state.view(), &rig.kinds.heatmap);
    }

    void drawsTheReductionAndKeepsItWhileASliderMoves() {
        StateRig rig;
        rig.arrive(floatsCalled("a", {4, 2, 5, 6}));
        rig.adjust(SetRole{0, {AxisRole::Reduced, Reduction::Max}});
        const ArrayPtr drawn = rig.state.drawn().array;
        QCOMPARE(drawn->shape, (Shape{1, 2, 5, 6}));
        rig.adjust(SetPosition{1, 1});
        QCOMPARE(rig.state.drawn().array, drawn);
        QCOMPARE(rig.state.drawnSlicing().position(1), 1);
    }

    void aReloadKeepsWhatStillFits() {
        StateRig rig;
        rig.arrive(floatsCalled("a", {9, 2, 5, 6}));
        rig.type("8, :, :, 1:");
        rig.adjust(SetRole{1, {AxisRole::Reduced}});
        rig.adjust(RecordDisplay{zoomedIn});
        rig.reloadAs({4, 2, 5, 9});
        QCOMPARE(rig.last.scope, ViewUpdate::Scope::Reload);
        QCOMPARE(rig.text(),
                 "--slice=3, :, :, 1: --view=heatmap --axes=index,mean,rows,columns --zoom=2,1,1");
        QCOMPARE(rig.state.slicing().slice().box[3].count, 8);

        rig.reloadAs({120});
        QCOMPARE(rig.text(), "--slice=: --view=line --axes=columns");
        rig.adjust(SetShape{Shape{2, 60}});
        rig.reloadAs({300});
        QCOMPARE(rig.state.slicing().shape(), (Shape{5, 60}));
        rig.reloadAs({301});
        QVERIFY(!rig.state.isReshaped() && !rig.state.error());
        QVERIFY(rig.last.notice.contains("no longer fit the shape (5, 60)"));
    }

    void aCellReplacesWhatCannotShowIt() {
        StateRig rig;
        const ArrayRef array = floatsCalled("a", {4, 5, 6});
        const auto goToCell = [&] {
            return rig.arrive(array, ShowCell{"a", {3, 1, 2}}, rig.state.saved()).markedCell;
        };
        rig.arrive(array);
        rig.type("0, ::-1");
        QCOMPARE(goToCell(), (CellRect{3, 2, 1, 1}));
        QCOMPARE(rig.text(), "--slice=3, ::-1, : --view=heatmap --axes=index,rows,columns");
        for (const Adjustment& obstacle :
             std::vector<Adjustment>{SetSlice{parseSlice("0, 2:", {4, 5, 6})}, SetShape{Shape{6, 5, 4}},
                                     SetRole{0, {AxisRole::Reduced}}, ChooseView{"gallery"}}) {
            rig.adjust(obstacle);
            QCOMPARE(goToCell(), (CellRect{1, 2, 1, 1}));
            QCOMPARE(rig.text(), "--slice=3, :, : --view=heatmap --axes=index,rows,columns");
        }
    }

    void aTileOpensOnItsOwnWithItsPartOfComplexValues() {
        StateRig rig;
        rig.arrive(floatsCalled("a", {4, 5, 6}), ShowArray{.view = "montage"});
        rig.adjust(RecordDisplay{{.zoom = zoomedIn.zoom, .part = ComplexPart::Phase}});
        rig.adjust(OpenTile{parseSlice("2", {4, 5, 6})});
        QCOMPARE(rig.text(), "--slice=2, :, : --view=heatmap --axes=index,rows,columns --part=phase");
    }

    void itsFlagsBringItBack() {
        const QStringList words{"tensorglass",       "--array=a",
                                "--reshape=2,4,5,6", "--slice=:, 1:, :, ::2",
                                "--view=table",      "--axes=std,frames:2,columns,rows",
                                "--zoom=1.5,2,0",    "--colours=magma",
                                "--range=-1,2.5",    "--log"};
        QCommandLineParser parser;
        declareViewFlags(parser);
        QVERIFY(parser.parse(words));
        StateRig rig;
        rig.arrive(floatsCalled("a", {240}), readViewFlags(parser));
        QVERIFY(!rig.state.error());
        CommandLine command{{"tensorglass"}};
        writeViewFlags(rig.state, command);
        QCOMPARE(command.words, words);
    }

    void flagsThatDoNotFitAreErrorsUntilTheNextIntent() {
        for (const ShowAs& flags : {ShowAs{.slice = "9"}, ShowAs{.view = "nope"}, ShowAs{.shape = Shape{7}},
                                    ShowAs{.axes = {{AxisRole::Rows}, {AxisRole::Rows}}}}) {
            StateRig rig;
            const ViewUpdate update = rig.arrive(floatsCalled("a", {5, 6}), flags);
            QVERIFY(rig.state.error() && rig.state.isDrawable());
            QCOMPARE(update.rejectedSlice, flags.slice);
            QCOMPARE(update.isNoticeAnError, !flags.slice);
            rig.type("1");
            QVERIFY(!rig.state.error());
        }
    }

    void aMessageStandsInForThePicture() {
        using Kind = ViewState::Message::Kind;
        StateRig rig;
        const ArrayRef far = floatsCalled("far", {5, 6}, "It is far away.");
        rig.arrive(far);
        QCOMPARE(rig.state.message().value().kind, Kind::AsksConsent);
        QVERIFY(!rig.state.isDrawable());
        rig.adjust(AllowReading{});
        rig.arrive(far);
        QVERIFY(rig.state.isDrawable() && !rig.state.message());
        rig.arrive(floatsCalled("far", {5, 6}, "It is far away."), Reload{"far"}, rig.state.saved());
        QVERIFY(!rig.state.isDrawable());

        rig.arrive(floatsCalled("a", {5, 6}));
        rig.adjust(RecordFailure{{ErrorKind::Damaged, "it is torn"}});
        rig.adjust(RecordDisplay{zoomedIn});
        QCOMPARE(rig.state.message().value().text, "It is torn.");
        rig.type("2:2");
        QCOMPARE(rig.state.message().value().text, "No values: the shape is (0, 6).");
        QVERIFY(!rig.state.error() && !rig.state.isDrawable());

        rig.arrive({.array = std::make_shared<const Array>(
                        Array{.name = "odd", .layout = Unreadable{{ErrorKind::Damaged, "no"}}})});
        QCOMPARE(rig.state.message().value().kind, Kind::Error);
        QVERIFY(!rig.state.view() && !rig.state.saved());
        QCOMPARE(rig.adjust(ChooseView{"table"}).scope, ViewUpdate::Scope::Nothing);
    }
};

const bool hasViewStateTest = addSuite<ViewStateTest>();

} // namespace tg::test

#include "view_state_test.moc"
