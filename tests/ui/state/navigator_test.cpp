#include "core/io/bytes/file_source.h"
#include "tests/ui/made_files.h"
#include "tests/ui/state/view_kinds.h"
#include "tests/ui/suites.h"
#include "ui/state/navigator.h"

#include <QTest>

namespace tg::test {
namespace {

using namespace ui;

/// A navigator over a folder that holds the like arrays "a" and "b".
struct NavigatorRig {
    NavigatorRig() {
        for (const ViewKind* kind : kinds.all())
            navigator.addView(*kind);
        writeCounting(scratch, "run/a.npy", {4, 5, 6});
        writeCounting(scratch, "run/b.npy", {4, 5, 6});
        show("a");
    }

    void settle() {
        if (!QTest::qWaitFor([&] { return jobs.running().empty(); }, 60'000))
            throw std::runtime_error("gave up waiting for the jobs to end");
    }
    void show(const std::string& array) {
        navigator.showSource(folder, ShowArray{array});
        settle();
    }
    void type(const char* slice) {
        navigator.adjust(SetSlice{parseSlice(slice, navigator.state().slicing().shape())});
    }
    /// "a[0, :, :]", once all work has ended.
    std::string shown() {
        settle();
        const std::optional<SavedView> view = navigator.state().saved();
        return view ? view->array + "[" + formatSlice(view->slicing.slice(), view->slicing.shape()) + "]"
                    : "";
    }

    Scratch scratch;
    Location folder = scratch.path("run");
    ViewKinds kinds;
    JobRunner jobs{{.threads = 1}};
    OpenSources sources{jobs};
    Navigator navigator{jobs, sources};
};

} // namespace

class NavigatorTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void remembersEachArrayUntilItsSourceIsClosed() {
        NavigatorRig rig;
        rig.type("1");
        rig.show("b");
        QCOMPARE(rig.shown(), "b[1, :, :]");
        rig.type("2");
        rig.show("a");
        QCOMPARE(rig.shown(), "a[1, :, :]");
        rig.show("b");
        QCOMPARE(rig.shown(), "b[2, :, :]");

        rig.sources.close(rig.folder);
        QVERIFY(!rig.navigator.history().canGoBack());
        QTRY_VERIFY(!isOpenAsSource(rig.scratch.path("run/a.npy")));
        rig.show("a");
        QCOMPARE(rig.shown(), "a[0, :, :]");
    }

    void slicesAndArraysAreStepsButSlidersAndReloadsAreNot() {
        NavigatorRig rig;
        rig.navigator.adjust(SetPosition{0, 3});
        rig.sources.open(rig.folder);
        QCOMPARE(rig.shown(), "a[3, :, :]");
        QVERIFY(!rig.navigator.history().canGoBack());

        rig.type("1");
        rig.show("b");
        rig.show("b");
        for (const char* expected : {"a[1, :, :]", "a[3, :, :]", "a[3, :, :]"}) {
            rig.navigator.goBack();
            QCOMPARE(rig.shown(), expected);
        }
        rig.navigator.goForward();
        QCOMPARE(rig.shown(), "a[1, :, :]");
        QVERIFY(rig.navigator.history().canGoForward());
        rig.type("2");
        QVERIFY(!rig.navigator.history().canGoForward());
    }

    void waitsForAnArrayThatIsNotThereYet() {
        NavigatorRig rig;
        rig.navigator.showSource(rig.folder, ShowAs{.array = "c", .slice = "::-1"});
        QCOMPARE(rig.shown(), "");
        QVERIFY(rig.navigator.state().message().value().text.contains("no array 'c'"));
        writeCounting(rig.scratch, "run/c.npy", {7});
        rig.sources.reload(rig.folder);
        QCOMPARE(rig.shown(), "c[::-1]");
    }

    void closingAnotherSourceDropsNoRequest() {
        NavigatorRig rig;
        const Location other = writeCounting(rig.scratch, "other.npy", {3});
        rig.sources.open(other);
        rig.settle();
        rig.navigator.showSource(rig.folder, ShowArray{"b"});
        rig.sources.close(other);
        QCOMPARE(rig.shown(), "b[0, :, :]");
    }
};

const bool hasNavigatorTest = addSuite<NavigatorTest>();

} // namespace tg::test

#include "navigator_test.moc"
