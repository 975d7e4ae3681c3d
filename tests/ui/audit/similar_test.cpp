#include "core/io/bytes/file_source.h"
#include "tests/ui/audit/look_alikes.h"
#include "tests/ui/suites.h"

#include <QListWidget>

namespace tg::test {
namespace {

/// Nearest to the first by their angles are 2, 3, 1, and by their distances 3, 1, 2.
Block fourVectors() {
    return blockOf<float>(DType::Float32, {4, 2}, {1, 0, 0, 1, 5, 0, 1, 1});
}

QListWidget& filledStrip(Driver& user) {
    user.waitUntil([&] { return user.window().findChild<QListWidget*>("similarSamples")->count() > 0; },
                   "the strip");
    user.waitUntilIdle();
    return user.widget<QListWidget>("similarSamples");
}

} // namespace

class SimilarTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aSampleIsListedWithItsNeighbours() {
        const Scratch scratch;
        const std::string path = writeNpz(scratch.path("set.npz"),
                                          {{"images", noisePictures(4, 1)}, {"embedding", fourVectors()}});
        Driver user;
        openArray(user, path, "images", "gallery");
        user.widget<QListView>("samples").setFocus();
        user.press("S");
        user.waitUntilIdle();
        QCOMPARE(listedSamples(user), (QStringList{"all 0: 0", "all 2: 0", "all 3: 0.293", "all 1: 1"}));
        user.choose("similarMetric", "L2");
        user.run("showSimilar");
        QCOMPARE(listedSamples(user), (QStringList{"all 0: 0", "all 3: 1", "all 1: 1.41", "all 2: 4"}));
        QVERIFY(user.label("summary").startsWith("Nearest to 0 in embedding, by L2"));
        user.click("findSimilar");
        QCOMPARE(filledStrip(user).count(), 3);
        user.window().sources().close(path);
        QTRY_VERIFY_WITH_TIMEOUT(!isOpenAsSource(path), 20'000);
    }

    void theStripLeadsToASampleThatIsFilteredOut() {
        const Scratch scratch;
        Driver user;
        openArray(user,
                  writeNpz(scratch.path("set.npz"),
                           {{"images", noisePictures(4, 1)}, {"embedding", fourVectors()}}),
                  "images", "gallery");
        ui::SampleSession& session = user.window().samples();
        session.change([](ui::SampleChoice& choice) { choice.rows.where = "index != 2"; });
        user.waitUntilIdle();
        const auto clickNeighbour = [&](int row, int64_t index) {
            session.select({{0, 0}}, SampleRef{0, 0});
            QListWidget& strip = filledStrip(user);
            QVERIFY(!strip.item(row)->icon().isNull());
            QTest::mouseClick(strip.viewport(), Qt::LeftButton, {},
                              strip.visualItemRect(strip.item(row)).center());
            QTRY_VERIFY(session.current() == (SampleRef{0, index}));
        };
        clickNeighbour(1, 3);
        QVERIFY(!session.finding());
        clickNeighbour(0, 2);
        QVERIFY(session.finding());
    }

    void aRowOfATokenEmbeddingHasNamedNeighbours() {
        const Scratch scratch;
        scratch.write("vocab.txt", "cat\nsea\n▁cat\ndog\n");
        Driver user;
        openArray(user, writeNpz(scratch.path("model.npz"), {{"wte.weight", fourVectors()}}), "wte.weight",
                  "heatmap");
        user.run("showSimilarRows");
        QCOMPARE(user.banner(), "Select a cell of the row first.");
        user.dragOver({1, 0, 1, 2});
        user.run("showSimilarRows");
        QCOMPARE(user.window().state().view()->traits().id, "samples");
        QCOMPARE(listedSamples(user), (QStringList{"all 1: 0", "all 3: 0.293", "all 0: 1", "all 2: 1"}));
        user.window().samples().goTo({0, 0});
        QCOMPARE(filledStrip(user).item(0)->text(), "0  #2  “ cat”");
    }
};

namespace {
const bool hasSimilarTest = addSuite<SimilarTest>();
}

} // namespace tg::test

#include "similar_test.moc"
