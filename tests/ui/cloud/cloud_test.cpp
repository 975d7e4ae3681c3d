#include "tests/support/cloud/cloud_mocks.h"
#include "tests/ui/driver.h"
#include "tests/ui/made_files.h"
#include "tests/ui/suites.h"
#include "ui/support/settings.h"

#include <QApplication>
#include <QClipboard>
#include <QDropEvent>
#include <QLineEdit>
#include <QMimeData>
#include <QTest>

namespace tg::test {

class CloudTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;

    static void dropLink(Driver& user, const QString& link) {
        QMimeData data;
        data.setUrls({QUrl(link)});
        QDragEnterEvent enter({5, 5}, Qt::CopyAction, &data, Qt::LeftButton, Qt::NoModifier);
        QApplication::sendEvent(&user.window(), &enter);
        QDropEvent release({5, 5}, Qt::CopyAction, &data, Qt::LeftButton, Qt::NoModifier);
        QApplication::sendEvent(&user.window(), &release);
    }

private Q_SLOTS:
    void initTestCase() { writeCounting(m_scratch, "a b.npy", {30, 20}); }

    void aBucketOpensFromTheDialogAndItsKeysAreKeptNowhere() {
        MockBucket bucket;
        bucket.setFiles(filesIn(m_scratch.path(), "100%/"));
        CloudEnvironment environment(bucket.server.url());
        for (const char* name : {"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"})
            environment.set(name, "s3cret");
        Driver user;
        user.press("Ctrl+U");
        user.widget<QLineEdit>("url").setText("ftp://data/a");
        QVERIFY(user.label("urlNote").startsWith("This is not"));
        user.type("url", "s3://data/100%");
        user.waitUntilIdle();
        QCOMPARE(user.label("sliceResult"), "→ (30, 20) float32");
        QCOMPARE(ui::Settings::recentSources().front().withSecrets(), "s3://data/100%");
        user.window().activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(&user.window()));
        user.press("Ctrl+Shift+C");
        user.waitUntilIdle();
        const QString script = QApplication::clipboard()->text();
        QVERIFY2(script.contains("tg.open(\"s3://data/100%\")"), qPrintable(script));
        QVERIFY(!(script + user.inspector() + user.window().windowTitle()).contains("s3cret"));
    }

    void aFileAddressOpensFromTheDialog() {
        Driver user;
        user.press("Ctrl+U");
        user.type("url", "file://localhost" + QString::fromStdString(m_scratch.path("a%20b.npy")));
        user.waitUntilIdle();
        QCOMPARE(user.label("sliceResult"), "→ (30, 20) float32");
    }

    void aDroppedRepositoryOpensAndARateLimitIsExplained() {
        MockHub hub;
        hub.setFiles(filesIn(m_scratch.path()));
        const CloudEnvironment environment(hub.server.url());
        Driver user;
        dropLink(user, "hf://owner/model@v1/a b.npy");
        user.waitUntilIdle();
        QCOMPARE(user.label("sliceResult"), "→ (30, 20) float32");

        hub.setFault([](const MirrorRequest&) {
            return MirrorReply{"", 429, "RateLimit: \"api\";r=0;t=299\r\n"};
        });
        dropLink(user, QString::fromStdString(hub.server.url() + "/owner/other"));
        user.waitUntil([&] { return user.banner().contains("waiting 300 s"); }, "the notice");
    }
};

const bool hasCloudTest = addSuite<CloudTest>();

} // namespace tg::test

#include "cloud_test.moc"
