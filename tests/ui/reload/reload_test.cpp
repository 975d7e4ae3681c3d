#include "core/io/bytes/file_source.h"
#include "tests/support/ssh_server.h"
#include "tests/ui/driver.h"
#include "tests/ui/made_files.h"
#include "tests/ui/suites.h"
#include "ui/state/remote_watcher.h"

#include <QSignalSpy>
#include <QTest>

#include <csignal>
#include <filesystem>
#include <fstream>

namespace tg::test {
namespace {

using namespace std::chrono_literals;

constexpr int64_t checkpointBytes = 4 * MiB;

void writeCheckpoint(const Scratch& run, const std::string& name, int64_t nanAt = -1) {
    const Scratch drafts;
    const auto valueAt = [&](int64_t i) { return i == nanAt ? NAN : static_cast<float>(i); };
    std::filesystem::rename(writeNpy(drafts, name, DType::Float32, {1024, 1024}, valueAt), run.path(name));
}

void appendLine(const Scratch& run, const std::string& name) {
    std::ofstream(run.path(name), std::ios::app) << "{\"loss\": 0.5}\n";
}

/// By all of this process.
int64_t bytesRead() {
    std::string name;
    int64_t bytes = -1;
    std::ifstream("/proc/self/io") >> name >> bytes;
    return bytes;
}

const ui::OpenSource& onlySource(Driver& user) {
    return user.window().sources().all().front();
}

QString staleNote(Driver& user) {
    const auto* banner = user.window().findChild<QWidget*>("stale");
    return banner->isVisible() ? banner->findChild<QLabel*>()->text() : QString();
}

void awaitStatus(Driver& user, const QString& status) {
    user.waitUntil([&] { return user.label("findStatus") == status; }, status.toStdString());
    user.waitUntilIdle();
}

} // namespace

class ReloadTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aLogLineReplacesNothingAndANewCheckpointIsReadAlone() {
        const Scratch run;
        writeCheckpoint(run, "step1.npy", 7);
        appendLine(run, "train.log");
        appendLine(run, "metrics.jsonl");
        Driver user;
        user.drop({run.path()});
        user.press("F3");
        awaitStatus(user, "1 of 1");
        const std::weak_ptr<const Source> first = onlySource(user).source;
        const ArrayPtr shown = user.window().shown().array;
        const QSignalSpy settled(&user.window().sources(), &ui::OpenSources::settled);

        int64_t before = bytesRead();
        const auto checked = onlySource(user).files;
        appendLine(run, "train.log");
        appendLine(run, "metrics.jsonl");
        user.waitUntil([&] { return onlySource(user).files != checked; }, "a look at the folder");
        user.waitUntilIdle();
        QCOMPARE(settled.count(), 0);
        QCOMPARE(user.label("findStatus"), "1 of 1");
        QVERIFY(bytesRead() - before < checkpointBytes / 4);

        before = bytesRead();
        writeCheckpoint(run, "step2.npy");
        awaitStatus(user, "1 of 1 in 1 array");
        QCOMPARE(user.window().shown().array, shown);
        QVERIFY2(bytesRead() - before < checkpointBytes * 3 / 2,
                 qPrintable(QString::number(bytesRead() - before)));
        user.waitUntil([&] { return first.expired(); }, "the freeing of the old source");

        user.press("F5");
        user.waitUntil([&] { return user.window().shown().array != shown; }, "a new opening");
    }

    void aBusyLogHoldsNothingBackAndADeletedCheckpointIsClosed() {
        const Scratch run;
        const Scratch away;
        writeCheckpoint(run, "step1.npy");
        writeCheckpoint(run, "step2.npy");
        appendLine(run, "metrics.jsonl");
        QTimer job;
        connect(&job, &QTimer::timeout, this, [&] { appendLine(run, "metrics.jsonl"); });
        job.start(5);
        Driver user;
        user.drop({run.path()});
        user.waitUntilIdle();
        const QSignalSpy settled(&user.window().sources(), &ui::OpenSources::settled);
        writeCheckpoint(run, "step3.npy");
        std::filesystem::rename(run.path("step2.npy"), away.path("step2.npy"));
        user.waitUntil([&] { return user.treeRows().join(u' ').contains("step3"); }, "the new checkpoint");
        user.waitUntil([&] { return !isOpenAsSource(away.path("step2.npy")); }, "the closing of the old one");
        QCOMPARE(settled.count(), 1);
    }

    void aStackOutlastsALogLine() {
        const Scratch run;
        writeCheckpoint(run, "step1.npy");
        writeCheckpoint(run, "step2.npy");
        appendLine(run, "metrics.jsonl");
        Driver user;
        user.window().sources().open(run.path(), Interpretation{.isStacked = true});
        user.window().showSource(run.path());
        user.waitUntilIdle();
        const SourcePtr stack = onlySource(user).source;
        QCOMPARE(stack->steps()->size(), 2U);
        const auto checked = onlySource(user).files;
        appendLine(run, "metrics.jsonl");
        user.waitUntil([&] { return onlySource(user).files != checked; }, "a look at the folder");
        QCOMPARE(onlySource(user).source, stack);
    }

    void whatFailedWhileTheConnectionWasLostIsReadOnceItIsBack() {
        const SshServer server;
        const Scratch drafts;
        server.writeOld("run/first.npy", readFile(writeCounting(drafts, "a.npy", {8, 8})));
        server.writeOld("run/second.npy", readFile(writeCounting(drafts, "a.npy", {1024, 1024})));
        Driver user;
        user.window().showSource(server.address("/~/run"));
        user.waitUntilIdle();
        const ArrayPtr first = user.window().shown().array;
        QCOMPARE(first->name, "first");

        const std::string config = readFile(server.settings.path("config"));
        server.configure("ProxyCommand false");
        ::kill(server.logins().at(0), SIGKILL);
        user.waitUntil([&] { return staleNote(user).contains("out of reach"); },
                       "word of the lost connection");
        user.clickInTree("second");
        QVERIFY(user.window().error());

        server.settings.write("config", config);
        user.waitUntil([&] { return !user.window().error() && !onlySource(user).staleness; }, "the recovery");
        user.waitUntilIdle();
        QVERIFY(!user.window().error());
        QCOMPARE(staleNote(user), "");
        QVERIFY(user.colourOfCell(0, 0) != user.colourOfCell(1000, 1000));
        user.clickInTree("first");
        QCOMPARE(user.window().shown().array, first);
    }

    void aRemoteWatcherTellsOfChangesBacksOffAndResumes() {
        ui::JobRunner jobs({.threads = 1});
        const auto answer = std::make_shared<std::atomic<size_t>>(1);
        const auto polls = std::make_shared<std::atomic<int>>(0);
        const auto digest = [answer, polls](Job&) {
            ++*polls;
            if (const size_t now = *answer)
                return now;
            fail(ErrorKind::Io, "the connection was lost");
        };
        int changes = 0;
        QStringList losses;
        ui::RemoteWatcher watcher(
            jobs, digest, [&] { ++changes; }, [&](const Error& error) { losses << error.what(); }, 10ms);
        watcher.watch(1);
        QTRY_VERIFY(*polls > 3);
        QCOMPARE(changes, 0);
        *answer = 2;
        QTRY_COMPARE(changes, 1);

        QElapsedTimer lost;
        lost.start();
        *answer = 0;
        QTRY_VERIFY(losses.size() >= 5);
        QVERIFY(lost.elapsed() >= 130); // 10, 20, 40 and 80 ms, of which a timer may take a little.
        QCOMPARE(losses.last(), "the connection was lost");
        QCOMPARE(changes, 1);
        *answer = 2;
        QTRY_COMPARE(changes, 2);
    }
};

const bool hasReloadTest = addSuite<ReloadTest>();

} // namespace tg::test

#include "reload_test.moc"
