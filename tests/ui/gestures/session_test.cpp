#include "core/base/memory_location.h"
#include "core/formats/open_source.h"
#include "tests/support/mirror.h"
#include "tests/support/model.h"
#include "tests/support/small_datasets.h"
#include "tests/ui/driver.h"
#include "tests/ui/made_files.h"
#include "tests/ui/suites.h"
#include "ui/shell/session/last_session.h"

#include <QAction>
#include <QMenu>
#include <QSettings>
#include <QTest>
#include <QToolButton>

#include <filesystem>

namespace tg::test {
namespace {

QAction& restoring(Driver& user) {
    return *user.window().findChild<QAction*>("restoreSession");
}

void settle(Driver& user) {
    user.waitUntilIdle();
    user.waitUntilDrawn();
    user.waitUntilIdle();
}

void restoreIn(Driver& user) {
    user.trigger("restoreSession");
    settle(user);
}

void launch(Driver& user) {
    user.window().findChild<ui::LastSession*>()->restoreAtLaunch();
    settle(user);
}

/// One run of the program, up to the closing of its window.
void inOneRun(const std::function<void(Driver&)>& work) {
    Driver user;
    work(user);
    settle(user);
    user.window().close();
}

std::vector<int64_t> indicesShown(Driver& user) {
    return user.window().samples().rows()->ownIndices();
}

} // namespace

class SessionTest : public QObject {
    Q_OBJECT

    /// Six images, and in another file their losses, which are filtered and sorted.
    static void joinLosses(Driver& user, const Scratch& scratch) {
        writeNpy(scratch, "set/images.npy", DType::UInt8, {6, 8, 8},
                 [](int64_t i) { return static_cast<uint8_t>(i); });
        writeNpy(scratch, "set/labels.npy", DType::Int64, {6}, [](int64_t i) { return i % 2; });
        user.drop({scratch.path("set")});
        user.drop({writeNpz(scratch.path("eval.npz"),
                            {{"loss", blockOf<float>(DType::Float32, {6}, {0, 3, 1, 5, 0, 2})},
                             {"guess", blockOf<int64_t>(DType::Int64, {6}, {0, 0, 0, 0, 1, 1})}})});
        user.waitUntilIdle();
        user.click("join");
        user.type("where", "loss > 1");
        user.window().samples().change([](ui::SampleChoice& choice) {
            choice.predictions = "guess";
            choice.rows.sortBy = "loss";
            choice.rows.isDescending = true;
        });
        settle(user);
    }

private Q_SLOTS:
    void init() { QSettings().clear(); }

    void sourcesComeBackWithTheirViews() {
        const Scratch scratch;
        const std::string cube = writeCounting(scratch, "cube, 1.npy", {5, 60, 80});
        QStringList command;
        inOneRun([&](Driver& user) {
            QVERIFY(!restoring(user).isEnabled());
            user.drop({writeCounting(scratch, "flat.npy", {20, 30})});
            user.clickTab("Table");
            user.type("slice", "2:5, ::2");
            user.drop({cube});
            user.type("slice", "3, 10:, ::-1");
            user.canvas().setZoom({2, 7, 9});
            settle(user);
            command = user.window().commandLine().words;
        });
        // Neither an empty window nor one that only passes the session on loses anything.
        inOneRun([](Driver& user) {
            launch(user);
            QVERIFY(user.window().sources().all().empty());
        });
        inOneRun(restoreIn);

        Driver user;
        QCOMPARE(restoring(user).statusTip(), "flat.npy, cube, 1.npy");
        restoreIn(user);
        QCOMPARE(user.window().commandLine().words, command);
        QCOMPARE(user.banner(), "");
        QVERIFY(!restoring(user).isEnabled());
        user.clickInTree("flat.npy");
        QCOMPARE(user.view(), "Table");
        QCOMPARE(user.text("slice"), "2:5, ::2");
    }

    void samplesKeepTheirJoinsRolesFilterAndOrder() {
        const Scratch scratch;
        inOneRun([&](Driver& user) {
            joinLosses(user, scratch);
            QCOMPARE(indicesShown(user), (std::vector<int64_t>{3, 1, 5}));
            user.clickTab("Heatmap");
        });
        inOneRun(restoreIn);
        Driver user;
        restoreIn(user);
        QCOMPARE(user.view(), "Heatmap");
        user.clickTab("Gallery");
        QCOMPARE(indicesShown(user), (std::vector<int64_t>{3, 1, 5}));
        QCOMPARE(user.window().samples().content()->predictionColumn, "guess");
        QCOMPARE(user.text("where"), "loss > 1");
    }

    void whatIsGoneIsReportedAndTheRestOpens() {
        const Scratch scratch;
        inOneRun([&](Driver& user) {
            joinLosses(user, scratch);
            user.drop({writeCounting(scratch, "last.npy", {4})});
        });
        std::filesystem::remove(scratch.path("eval.npz"));
        std::filesystem::remove(scratch.path("last.npy"));
        Driver user;
        restoreIn(user);
        QVERIFY2(user.banner().contains("eval.npz") && user.banner().contains("last.npy"),
                 qPrintable(user.banner()));
        QCOMPARE(user.window().sources().all().size(), 1U);
        QCOMPARE(user.view(), "Gallery");
        QCOMPARE(indicesShown(user).size(), 6U);
    }

    void anArrayThatIsGoneGivesWayToAnother() {
        const Scratch scratch;
        writeCounting(scratch, "run/a.npy", {4, 4});
        writeCounting(scratch, "run/b.npy", {4, 4});
        inOneRun([&](Driver& user) { user.window().showSource(scratch.path("run"), ui::ShowArray{"b"}); });
        std::filesystem::remove(scratch.path("run/b.npy"));
        Driver user;
        restoreIn(user);
        QVERIFY2(user.banner().contains("'b'"), qPrintable(user.banner()));
        QCOMPARE(user.window().shown().array->name, "a");
    }

    void aComparisonComesBack() {
        const Scratch scratch;
        inOneRun([&](Driver& user) {
            user.drop({writeCounting(scratch, "a.npy", {8, 8}),
                       writeNpy(scratch, "b.npy", DType::Float32, {8, 8}, [](int64_t) { return 1.0F; })});
            user.press("Ctrl+Shift+D");
        });
        Driver user;
        restoreIn(user);
        QCOMPARE(user.view(), "Compare");
        QVERIFY(!user.window().error());
    }

    void aLaunchContactsNobodyAndKeepsNoSecret() {
        const Scratch scratch;
        const std::string local = writeCounting(scratch, "local.npy", {9});
        writeCounting(scratch, "far.npy", {9});
        const Mirror server(servingFolder(scratch.path()));
        const Location far = server.url() + "/far.npy";
        const Location signedFar = server.url() + "/local.npy?token=s3cret";
        inOneRun([&](Driver& user) {
            user.trigger("alwaysRestore");
            user.window().sources().supply(locationInMemory("/shown"),
                                           [local](Job& job) { return openSource(local, job); });
            user.window().showSources(
                {local, far, signedFar},
                ui::ShowAs{.view = "lines",
                           .companions = {{ui::Companion::Role::Line, far, "data"},
                                          {ui::Companion::Role::Line, signedFar, "data"}}});
        });
        const std::string stored = readFile(QSettings().fileName().toStdString());
        QVERIFY(stored.find("s3cret") == std::string::npos && stored.find("python") == std::string::npos);

        const size_t asked = server.requests().size();
        inOneRun(launch);
        Driver user;
        launch(user);
        QCOMPARE(user.window().sources().all().size(), 1U);
        QCOMPARE(user.view(), "Lines");
        QCOMPARE(server.requests().size(), asked);
        QVERIFY2(user.banner().startsWith("1 remote source was not opened."), qPrintable(user.banner()));
        QCOMPARE(restoring(user).statusTip().toStdString(), far.text());
        restoreIn(user);
        QCOMPARE(user.window().sources().all().size(), 2U);
        QVERIFY(user.window().sources().find(far)->source);
    }

    void clearingTheRecentListForgetsTheSessionAtOnce() {
        const Scratch scratch;
        inOneRun([&](Driver& user) { user.drop({writeCounting(scratch, "private.npy", {9})}); });
        Driver user;
        const auto isNamed = [&] {
            return std::ranges::any_of(
                user.window().findChildren<QToolButton*>(),
                [](const QToolButton* button) { return button->text().contains("private.npy"); });
        };
        QVERIFY(isNamed() && restoring(user).isEnabled());
        for (QMenu* menu : user.window().findChildren<QMenu*>()) {
            if (!menu->title().contains("Recent"))
                continue;
            Q_EMIT menu->aboutToShow();
            menu->actions().last()->trigger();
        }
        QVERIFY(!isNamed() && !restoring(user).isEnabled());
    }

    void flagsThatCannotBeReadCostOnlyTheirView() {
        const Scratch scratch;
        const QString path = QString::fromStdString(writeCounting(scratch, "a.npy", {4, 4}));
        QSettings().setValue("session/last",
                             QStringList{"--stray", "", "/dev/stdin", path, path, "--array=data",
                                         "--view=heatmap", "--from-the-future"});
        Driver user;
        restoreIn(user);
        QVERIFY2(user.banner().contains("from-the-future"), qPrintable(user.banner()));
        QCOMPARE(user.window().sources().all().size(), 1U);
        QVERIFY(user.window().shown().array);
    }
};

namespace {
const bool hasSessionTest = addSuite<SessionTest>();
}

} // namespace tg::test

#include "session_test.moc"
