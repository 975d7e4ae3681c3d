#include "core/render/colours/colour_map.h"
#include "core/samples/map/sample_colours.h"
#include "core/source/listed_source.h"
#include "tests/support/small_datasets.h"
#include "tests/ui/driver.h"
#include "tests/ui/inspection.h"
#include "tests/ui/made_files.h"
#include "tests/ui/suites.h"
#include "ui/views/map/map_canvas.h"

#include <QAbstractButton>
#include <QDir>
#include <QListWidget>
#include <QMenu>
#include <QSpinBox>
#include <QTest>

#include <random>

namespace tg::test {
namespace {

using Indices = std::vector<int64_t>;

template <typename T>
Block filled(DType dtype, const Shape& shape, const std::function<T(int64_t)>& valueAt) {
    Block block = Block::allocate(dtype, shape);
    for (int64_t at = 0; T & value : block.writable<T>())
        value = valueAt(at++);
    return block;
}

Block noise(const Shape& shape) {
    std::mt19937 random(1);
    return filled<float>(DType::Float32, shape, [&](int64_t) { return static_cast<float>(random() % 1000); });
}

/// Sample i lies at (i % side, i / side), and has the label i % 3. Its picture is all of the grey i % 200
/// + 30.
std::string writeLattice(const Scratch& scratch, int64_t side, bool hasImages) {
    const int64_t count = side * side;
    const auto placeAt = [&](int64_t at) {
        const int64_t place = at % 2 == 0 ? at / 2 % side : at / 2 / side;
        return static_cast<float>(place);
    };
    std::vector<std::pair<std::string, Block>> arrays{
        {"embedding", filled<float>(DType::Float32, {count, 2}, placeAt)},
        {"labels", filled<uint8_t>(DType::UInt8, {count}, [](int64_t i) { return i % 3; })},
        {"pred", filled<uint8_t>(DType::UInt8, {count}, [](int64_t i) { return 1 + i % 2; })},
        {"loss", filled<double>(DType::Float64, {count}, [](int64_t i) { return i == 1 ? NAN : 0.5 * i; })}};
    if (hasImages)
        arrays.emplace_back("images", filled<uint8_t>(DType::UInt8, {count, 8, 8},
                                                      [](int64_t at) { return at / 64 % 200 + 30; }));
    return writeNpz(scratch.path("lattice.npz"), arrays);
}

/// A user at the Map view.
class Mapper : public Driver {
public:
    void open(const std::string& path, const std::optional<std::string>& array,
              const ui::SampleChoice& choice = {}) {
        window().showSource(path, ui::ShowAs{.array = array, .view = "map", .samples = choice});
        waitUntilDrawn();
    }
    void openLattice(const Scratch& scratch, int64_t side, bool hasImages = false) {
        open(writeLattice(scratch, side, hasImages), hasImages ? "images" : "embedding",
             {.labels = ui::LabelChoice{{}, "labels"}});
    }
    void change(const std::function<void(ui::SampleChoice&)>& edit) {
        session().change(edit);
        waitUntilDrawn();
    }

    ui::SampleSession& session() { return window().samples(); }
    ui::MapCanvas& map() { return widget<ui::MapCanvas>("mapCanvas"); }
    QPointF at(int sample) { return map().pixelOf(sample).value(); }
    QRgb colourAt(int sample) {
        return map().grab().toImage().pixel(static_cast<int>(at(sample).x()),
                                            static_cast<int>(at(sample).y()));
    }
    Indices selected() {
        Indices indices;
        for (const SampleRef& sample : session().selected())
            indices.push_back(sample.index);
        return indices;
    }
    QString legend() {
        const auto& list = widget<QListWidget>("mapLegend");
        QStringList names;
        for (int row = 0; row < list.count(); ++row)
            names << list.item(row)->text();
        return names.join(", ");
    }
    bool isMaking() {
        return std::ranges::any_of(window().jobs().running(),
                                   [](const auto& each) { return each.title == u"Making the map"; });
    }

    void moveTo(const QPointF& pixel, Qt::MouseButtons held = {}, Qt::KeyboardModifiers keys = {}) {
        QMouseEvent move(QEvent::MouseMove, pixel, map().mapToGlobal(pixel), Qt::NoButton, held, keys);
        QApplication::sendEvent(&map(), &move);
        waitUntilDrawn();
    }
    void pick(int sample, Qt::KeyboardModifiers keys = {}, Qt::MouseButton button = Qt::LeftButton) {
        QTest::mouseClick(&map(), button, keys, at(sample).toPoint());
        map().setFocus();
        waitUntilDrawn();
    }
    void drag(const QPolygon& path, Qt::KeyboardModifiers keys = {}) {
        QTest::mousePress(&map(), Qt::LeftButton, keys, path.first());
        for (const QPoint& pixel : path.mid(1))
            moveTo(pixel, Qt::LeftButton, keys);
        QTest::mouseRelease(&map(), Qt::LeftButton, keys, path.last());
        waitUntilDrawn();
    }
    QPolygon boxAround(int first, int last) {
        return QRectF(at(first), at(last)).normalized().adjusted(-6, -6, 6, 6).toRect();
    }
};

bool isOpenHere(const std::string& path) {
    return std::ranges::any_of(
        QDir("/proc/self/fd").entryInfoList(QDir::Files | QDir::System),
        [&](const QFileInfo& link) { return link.symLinkTarget().toStdString() == path; });
}

} // namespace

class MapTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void pointsHaveTheirPlacesAndColours() {
        const Scratch scratch;
        Mapper user;
        user.openLattice(scratch, 10);
        QCOMPARE(user.label("mapStatus"), "As it is: embedding");
        const double step = user.at(1).x() - user.at(0).x();
        QVERIFY(step > 40);
        for (const int sample : {0, 9, 35, 90, 97}) {
            const int row = sample / 10;
            QVERIFY((user.at(sample) - user.at(0) - step * QPointF(sample % 10, -row)).manhattanLength() <
                    0.01);
            QCOMPARE(user.colourAt(sample), classColour(sample % 3));
        }
        QCOMPARE(user.legend(), "0, 1, 2");
        QCOMPARE(unnamedControls(user.widget<QWidget>("map")).join("; "), "");
        QCOMPARE(clippedTexts(user.widget<QWidget>("map")).join("; "), "");

        user.choose("mapColourBy", "pred");
        QCOMPARE(user.legend(), "1, 2");
        QCOMPARE(user.colourAt(0), classColour(1));
        user.choose("mapColourBy", "loss");
        QCOMPARE(user.legend(), "NaN or missing");
        QCOMPARE(user.widget<QWidget>("mapColourBar").accessibleDescription(), "0, 10, 20, 30, 40");
        QCOMPARE(user.colourAt(0), numberColours().front());
        QCOMPARE(user.colourAt(1), nanColour);
        QCOMPARE(user.colourAt(99), numberColours().back());
        user.moveTo(user.at(8));
        QCOMPARE(user.label("readout"), "Sample 8 · 2 → 1 · loss: 4.0");

        // X excludes a sample, unless it is typed into a list.
        user.window().samples().select({{0, 8}}, SampleRef{0, 8});
        user.widget<QWidget>("mapColourBy").setFocus();
        user.press("X");
        user.waitUntilIdle();
        QVERIFY(user.window().samples().content()->edits->empty());
        user.clickTab("Table");
        QCOMPARE(user.label("readout"), "");
    }

    void hiddenPointsAreFaintAndCannotBePicked() {
        const Scratch scratch;
        Mapper user;
        user.openLattice(scratch, 10);
        user.change([](ui::SampleChoice& choice) { choice.rows.where = "index >= 5"; });
        QVERIFY(isGrey(user.colourAt(4)) || qGray(user.colourAt(4)) > 200);
        QCOMPARE(user.legend(), "0, 1, 2, filtered out");
        user.pick(4);
        QCOMPARE(user.selected(), Indices());
        user.drag(user.boxAround(3, 6), Qt::ShiftModifier);
        QCOMPARE(user.selected(), (Indices{5, 6}));
        user.map().setFocus();
        user.press("Ctrl+A");
        QCOMPARE(user.selected().size(), 95);

        user.press("Esc");
        user.session().setEdits(
            user.session().anchor().location,
            std::make_shared<const Edits>(Edits{{"embedding", {{55, {.isExcluded = true}}}}}));
        user.waitUntilDrawn();
        QVERIFY(user.legend().contains("excluded"));
        QVERIFY(user.colourAt(55) != classColour(1));
        QCOMPARE(user.colourAt(58), classColour(1));
    }

    void aLassoLeadsToTheGalleryAndBack() {
        const Scratch scratch;
        Mapper user;
        user.openLattice(scratch, 40, true);
        user.click("mapZoomIn");
        user.drag(QPolygon({{100, 100}, {130, 90}, {160, 120}}));
        const QPointF place = user.at(820);
        user.click("mapLasso");
        const QPolygon star({{250, 40}, {390, 430}, {40, 180}, {460, 190}, {110, 440}});
        user.drag(star);
        Indices expected;
        for (int sample = 0; sample < 1600; ++sample) {
            if (QPolygonF(star).containsPoint(user.at(sample), Qt::OddEvenFill))
                expected.push_back(sample);
        }
        QVERIFY(expected.size() > 20);
        QCOMPARE(user.selected(), expected);
        user.drag(user.boxAround(0, 1), Qt::ControlModifier);
        expected.insert(expected.begin(), {0, 1});
        QCOMPARE(user.selected(), expected);
        QCOMPARE(user.widget<QAbstractButton>("mapShowSelected").text(),
                 QString("Show %1 in the gallery").arg(expected.size()));

        user.click("mapShowSelected");
        QCOMPARE(user.view(), "Gallery");
        QCOMPARE(user.session().rows()->ownIndices(), expected);
        QCOMPARE(user.session().finding()->title, "Lasso");
        user.window().findChild<ui::MapCanvas*>()->setZoom({});
        user.press("Alt+Left");
        QCOMPARE(user.view(), "Map");
        QCOMPARE(user.at(820), place);
        QCOMPARE(user.selected(), expected);
        QVERIFY(user.window().commandLine().words.join(u' ').contains("--zoom=2,"));
    }

    void clicksAndKeysPick() {
        const Scratch scratch;
        Mapper user;
        user.openLattice(scratch, 6, true);
        user.pick(14);
        QCOMPARE(user.session().current(), (SampleRef{0, 14}));
        user.press("Up");
        user.press("Shift+Left");
        QCOMPARE(user.selected(), (Indices{19, 20}));
        user.pick(3, Qt::ControlModifier);
        user.pick(20, {}, Qt::RightButton);
        QCOMPARE(user.selected(), (Indices{3, 19, 20}));
        user.pick(7, {}, Qt::RightButton);
        QCOMPARE(user.selected(), Indices{7});
        QContextMenuEvent asked(QContextMenuEvent::Mouse, user.at(7).toPoint(), {});
        QApplication::sendEvent(&user.map(), &asked);
        QVERIFY(user.window().findChild<QMenu*>("contextMenu"));
        delete user.window().findChild<QMenu*>("contextMenu");

        QTest::mouseDClick(&user.map(), Qt::LeftButton, {}, user.at(22).toPoint());
        user.waitUntilDrawn();
        QCOMPARE(user.view(), "Gallery");
        QCOMPARE(user.session().current(), (SampleRef{0, 22}));
    }

    void zoomingBringsThumbnails() {
        const Scratch scratch;
        Mapper user;
        user.openLattice(scratch, 40, true);
        const QRgb grey = qRgb(50, 50, 50);
        QCOMPARE(user.colourAt(820), classColour(820 % 3));
        const QPointF place = user.at(820);
        user.moveTo(place);
        QVERIFY(countOf(user.map().grab().toImage(), grey) >= 100L * 100);
        for (int turn = 0; turn < 4; ++turn) {
            QWheelEvent wheel(place, {}, {}, {0, 120}, {}, {}, Qt::NoScrollPhase, false);
            QApplication::sendEvent(&user.map(), &wheel);
        }
        user.moveTo({-5, -5});
        QVERIFY((user.at(820) - place).manhattanLength() < 0.01);
        QCOMPARE(user.colourAt(820), grey);
        QCOMPARE(user.colourAt(861), qRgb(91, 91, 91));
        user.click("mapFit");
        QCOMPARE(user.colourAt(820), classColour(820 % 3));
    }

    void aTableIsMappedFromItsNumbers() {
        const Scratch scratch;
        Mapper user;
        user.open(scratch.write("iris.csv", "id,a,b,c,species,token\n1,1,5,2,x,one\n2,2,3,,y,two\n"
                                            "3,9,1,4,x,<b>\n4,4,8,1,y,four\n"),
                  {});
        QCOMPARE(user.label("mapStatus"),
                 "1 left off: NaN, Inf or missing · UMAP of 3 numeric columns, standardised: a, b, c");
        QVERIFY(!user.map().pixelOf(1));
        // Its token is wider than a point.
        user.moveTo(user.at(2) + QPointF(13, 0));
        QCOMPARE(user.label("readout"), "Sample 2 · x · token: <b>");

        user.open(scratch.write("words.csv", "id,word,size\n1,a,3\n2,b,4\n"), {});
        QVERIFY(user.label("mapMessage").startsWith("There is nothing to map"));
        user.open(scratch.write("pair.csv", "a,b,c\n1,2,3\n4,6,5\n"), {});
        QVERIFY(user.at(0) != user.at(1));
        user.open(scratch.path("pair.csv"), {}, {.map = {.embedding = "nothing"}});
        QVERIFY(user.window().error());
    }

    void aMapIsMadeOnlyOnceForItsVectors() {
        const Scratch scratch;
        Mapper user;
        const std::string other = scratch.write("emb.npy", npyFile(noise({100, 5})));
        user.open(writeLattice(scratch, 10, true), "images",
                  {.joins = {{other}}, .map = {.embedding = "emb"}});
        QCOMPARE(user.label("mapStatus"), "UMAP of emb");
        const auto slope = [&] { return qRound(QLineF(user.at(7), user.at(8)).angle() * 1000); };
        const int first = slope();
        int made = 0;
        const QObject context;
        connect(&user.session(), &ui::SampleSession::choiceChanged, &context,
                [&] { made += user.isMaking(); });
        user.clickTab("Gallery");
        user.change([](ui::SampleChoice& choice) { choice.labels = ui::LabelChoice{{}, "pred"}; });
        user.clickTab("Map");
        user.change([](ui::SampleChoice& choice) { choice.rows.classes = {"1"}; });
        QCOMPARE(made, 0);
        QCOMPARE(slope(), first);

        user.widget<QSpinBox>("mapSeed").stepUp();
        user.waitUntilDrawn();
        QCOMPARE(made, 1);
        QVERIFY(slope() != first);
        user.choose("mapMethod", "PCA");
        QCOMPARE(user.label("mapStatus"), "PCA of emb");

        scratch.write("emb.npy",
                      npyFile(filled<float>(DType::Float32, {100, 3}, [](int64_t i) { return i; })));
        user.window().sources().reload(other);
        user.waitUntilIdle();
        user.waitUntilDrawn();
        QVERIFY(std::abs(user.at(7).y() - user.at(93).y()) < 1);
    }

    void stoppingKeepsThePicture() {
        const Scratch scratch;
        Mapper user;
        const std::string path = scratch.write("wide.npy", npyFile(noise({50'000, 8})));
        user.window().showSource(path, ui::ShowArray{.view = "map"});
        user.waitUntil([&] { return user.window().findChild<ui::MapCanvas*>()->pixelOf(0).has_value(); },
                       "PCA");
        QCOMPARE(user.label("mapStatus").left(22), "Refining PCA into UMAP");
        user.click("mapStop");
        user.waitUntilIdle();
        QVERIFY(user.label("mapStatus").startsWith("Unfinished"));
        QVERIFY(countOf(user.map().grab().toImage(), classColour(0)) > 10'000);

        QTest::mouseClick(&user.widget<QAbstractButton>("mapStop"), Qt::LeftButton);
        user.clickTab("Heatmap");
        QVERIFY(user.isMaking());
        QVERIFY(isOpenHere(path));
        user.window().sources().close(path);
        QVERIFY(std::ranges::none_of(user.window().jobs().running(), [](const auto& each) {
            return each.title == u"Making the map" && !each.job->isCancelled();
        }));
        user.waitUntil([&] { return !isOpenHere(path); }, "the file to close");
    }

    void aCostlyArrayWaitsForAClick() {
        const Scratch scratch;
        Mapper user;
        const auto bytes = std::make_shared<CountingSource>(noise({64, 4}).data, ReadHints{.remote = true});
        user.window().sources().addAdapter([bytes](const Location&, const SourcePtr&, Job&) {
            return listedSource({.arrays = {packedArray(DType::Float32, {64, 4}, bytes)}});
        });
        user.open(writeCounting(scratch, "far.npy", {1}), "data");
        QCOMPARE(user.widget<QAbstractButton>("mapRead").text(), "Read 1 KiB");
        QVERIFY(!user.map().pixelOf(0));
        user.click("mapRead");
        user.choose("mapMethod", "PCA");
        QVERIFY(user.map().pixelOf(0));
    }
};

const bool hasMapTest = addSuite<MapTest>();

} // namespace tg::test

#include "map_test.moc"
