#include "tests/ui/pictures/made_pictures.h"
#include "tests/ui/suites.h"

#include <QLineEdit>
#include <QPushButton>
#include <QTreeWidget>

namespace tg::test {
namespace {

/// Two sizes, and a picture that is cut.
void dropPictures(Driver& user, const Scratch& scratch) {
    QImage picture(8, 6, QImage::Format_RGB888);
    picture.fill(Qt::red);
    picture.setPixel(0, 0, 0);
    scratch.write("cat/a.png", pngOf(picture));
    scratch.write("cat/b.png", pngOf(picture).substr(0, 60));
    scratch.write("dog/c.png", pngOf(picture.copy(0, 0, 4, 4)));
    scratch.write("Makefile", "all:");
    user.drop({scratch.path()});
}

} // namespace

class PictureAuditTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aBrokenPictureIsAFinding() {
        const Scratch scratch;
        Driver user;
        dropPictures(user, scratch);
        user.run("audit");
        const QTreeWidgetItem* broken = user.widget<QTreeWidget>("findings").topLevelItem(1);
        QCOMPARE(broken->text(0), "Broken pictures");
        QCOMPARE(broken->childCount(), 1);
        QCOMPARE(broken->child(0)->text(0), "cat/b.png");
    }

    void batchesAskForASizeAndLeaveItOut() {
        const Scratch scratch;
        Driver user;
        dropPictures(user, scratch);
        user.run("batches");
        QVERIFY(user.label("plan").contains("have to be resized"));
        auto& size = user.widget<QLineEdit>("resize");
        QTest::keyClicks(&size, "3x5");
        QTest::keyClick(&size, Qt::Key_Return);
        QTRY_VERIFY(user.widget<QPushButton>("write").isEnabled());
        QVERIFY(user.label("plan").contains("2 samples"));
        QVERIFY(user.label("losses").contains("cat/b.png"));
    }
};

namespace {
const bool hasPictureAuditTest = addSuite<PictureAuditTest>();
}

} // namespace tg::test

#include "picture_audit_test.moc"
