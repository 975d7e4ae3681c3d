#include "core/render/mask.h"
#include "core/source/forwarding_source.h"
#include "core/source/growing_source.h"
#include "tests/support/reading.h"
#include "tests/ui/pictures/made_pictures.h"
#include "tests/ui/suites.h"
#include "ui/widgets/samples/pixel_canvas.h"

#include <QScrollBar>
#include <QSignalSpy>
#include <QSlider>

namespace tg::test {
namespace {

std::string numberedPng(int64_t index, Job&) {
    return flatPng({8, 8}, colourOfPicture(index));
}

/// Lists its pictures as far as the test lets it.
class GrowingSource final : public ForwardingSource {
public:
    struct Listed {
        std::atomic<int64_t> count = 0;
        std::atomic<bool> isWhole = false;
        std::atomic<int64_t> reads = 0;
    };

    explicit GrowingSource(Listed& listed) : ForwardingSource(listedSource({"made"})), m_listed(listed) {}

    SourceTraits traits() const override { return {.isListedLazily = !m_listed.isWhole}; }
    ArrayPtr find(const std::string& name, Job& job) const override { return now()->find(name, job); }
    void forEachArray(Job& job, const std::function<bool(const ArrayPtr&)>& visit) const override {
        now()->forEachArray(job, visit);
    }
    ArrayPtr firstUseful(Job& job) const override { return now()->firstUseful(job); }
    int64_t revision(Job&) const override { return m_listed.count; }
    void index(Job& job) const override {
        for (; !m_listed.isWhole; QThread::msleep(1))
            job.checkCancelled();
    }

private:
    SourcePtr now() const {
        const std::scoped_lock lock(m_mutex);
        const int64_t count = m_listed.count;
        const auto read = [&listed = m_listed](int64_t index, Job& job) {
            ++listed.reads;
            return numberedPng(index, job);
        };
        SourcePtr& source = m_byCount[count];
        if (!source)
            source = listedSource({"made", {madePictures("images", count, read), labelsCycling(count, 2)}});
        return source;
    }

    Listed& m_listed;
    mutable std::mutex m_mutex;
    mutable std::map<int64_t, SourcePtr> m_byCount;
};

QString readoutAtMiddle(Driver& user) {
    auto& canvas = user.widget<ui::PixelCanvas>("pixels");
    canvas.repaint();
    const QSignalSpy readouts(&canvas, &ui::PixelCanvas::readout);
    const QPoint at = canvas.rect().center();
    QMouseEvent move(QEvent::MouseMove, at, canvas.mapToGlobal(at), Qt::NoButton, {}, {});
    QApplication::sendEvent(&canvas, &move);
    user.waitUntilDrawn();
    return readouts.isEmpty() ? QString() : readouts.last().first().toString().section(" = ", 1);
}

/// Its left third is label 0, and the rest label 2. Its palette says otherwise.
std::string maskPng(QSize size) {
    QImage mask(size, QImage::Format_Indexed8);
    mask.setColorTable({qRgb(9, 9, 200), qRgb(1, 2, 3), qRgb(4, 5, 6)});
    for (int y = 0; y < size.height(); ++y) {
        for (int x = 0; x < size.width(); ++x)
            mask.setPixel(x, y, x < size.width() / 3 ? 0 : 2);
    }
    return pngOf(mask);
}

} // namespace

class PictureGalleryTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void eachPictureIsFittedInItsTile() {
        constexpr QRgb red = qRgb(200, 10, 10);
        Driver user;
        showMade(user, {listedPictures("photo", {flatPng({600, 300}, red), flatPng({150, 600}, red),
                                                 flatPng({2, 1}, red), flatPng({900, 900}, red),
                                                 flatPng({400, 400}, 0, QImage::Format_ARGB32)})});
        QCOMPARE(user.view(), "Gallery");
        QCOMPARE(countOf(tileAt(user, 0), red), 128 * 64);
        QCOMPARE(countOf(tileAt(user, 1), red), 32 * 128);
        QCOMPARE(countOf(tileAt(user, 2), red), 128 * 64);
        const QImage clear = tileAt(user, 4);
        QVERIFY(countOf(clear, qRgb(153, 153, 153)) > 8000 && countOf(clear, qRgb(204, 204, 204)) > 8000);
        QCOMPARE(gridOf(user).samples().index(3).data().toString(), "3.png");
        QVERIFY(
            user.inspector().startsWith("photo dtype image shape (5,) pictures 5 Statistics of all stored "
                                        "pixels Compute"));

        user.widget<QSlider>("thumbnailSize").setValue(300);
        user.waitUntilDrawn();
        QCOMPARE(thumbnailAt(user, 0).size(), QSize(300, 150));
        QCOMPARE(user.label("samplePath"), "files/0.png");
        QVERIFY2(user.label("sampleFacts").startsWith("600 × 300 · RGB · PNG"),
                 qPrintable(user.label("sampleFacts")));
        clickItem(user, gridOf(user), 3);
        QCOMPARE(readoutAtMiddle(user), "200, 10, 10");
    }

    void aBrokenOrMissingPictureSpoilsOnlyItsTile() {
        const std::string good = flatPng({32, 32}, colourOfPicture(1));
        Array pictures = listedPictures("images", {good.substr(0, 50), good, "", good});
        pictures.validity = arrayOf("", blockOf<uint8_t>(DType::Bool, {4}, {1, 1, 0, 1}));
        Driver user;
        showMade(user, {pictures});
        QVERIFY(!user.window().error());
        const ui::SampleModel& model = gridOf(user).samples();
        QStringList faults;
        for (int row = 0; row < 4; ++row)
            faults << model.index(row).data(ui::SampleModel::FaultRole).toString();
        QCOMPARE(faults, (QStringList{"broken", "", "missing", ""}));
        QCOMPARE(countOf(tileAt(user, 3), colourOfPicture(1)), 64 * 64);
        QVERIFY(countOf(tileAt(user, 0), user.window().palette().brightText().color().rgb()) > 200);
        QVERIFY(user.label("sampleNote").contains("truncated"));
        QVERIFY(model.index(0)
                    .data(Qt::ToolTipRole)
                    .toString()
                    .contains(user.label("sampleNote").toHtmlEscaped()));
        clickItem(user, gridOf(user), 2);
        QCOMPARE(user.label("sampleFacts"), "The picture is missing.");
    }

    void masksHaveLabelColoursAndLieOverTheirPictures() {
        constexpr QRgb grey = qRgb(100, 100, 100);
        const std::string picture = flatPng({1000, 700}, grey);
        Driver user;
        showMade(user, {listedPictures("images", {picture, picture}), labelsCycling(2, 2),
                        listedPictures("masks", {maskPng({1000, 700}), maskPng({10, 7})}, true)});
        const auto plainPixels = [&] {
            return countOf(user.widget<QWidget>("pixels").grab().toImage(), grey);
        };
        const int64_t beside = plainPixels();
        QCOMPARE(readoutAtMiddle(user), "100, 100, 100 · mask 2");
        user.click("showsMask");
        QVERIFY(std::abs(plainPixels() - 3 * beside) < beside / 10);
        clickItem(user, gridOf(user), 1);
        QCOMPARE(user.label("sampleNote"), "The mask is not shown: it has another size, 10 × 7.");

        user.clickInTree("masks");
        const QImage mask = thumbnailAt(user, 0);
        QCOMPARE(countOf(mask, qRgb(0, 0, 0)) + countOf(mask, maskColour(2)), mask.width() * mask.height());
        QCOMPARE(mask.pixel(100, 5), maskColour(2));
        QCOMPARE(readoutAtMiddle(user), "2");
        QCOMPARE(user.label("sampleTitle"), "Sample 0, class 0");
    }

    void whatIsScrolledPastIsCancelled() {
        std::atomic<int64_t> reads = 0;
        const auto fileAt = [&reads](int64_t index, Job& job) {
            ++reads;
            for (; index >= 5 && index < 3000; QThread::msleep(1))
                job.checkCancelled();
            return numberedPng(index, job);
        };
        Driver user;
        openMade(user, [&] { return listedSource({"made", {madePictures("images", 200'000, fileAt)}}); });
        user.waitUntil([&] { return user.window().currentView() && !thumbnailAt(user, 0).isNull(); },
                       "the first thumbnail");
        QVERIFY(!user.window().isDrawn());
        gridOf(user).scrollToBottom();
        user.waitUntilIdle();
        QCOMPARE(thumbnailAt(user, 199'999).pixel(0, 0), colourOfPicture(199'999));
        QVERIFY(reads < 500);
    }

    void anExportChosenWhileTheListGrowsHasAllOfIt() {
        std::atomic<bool> mayEnd = false;
        const auto listing = [](int64_t count) {
            return Listing{"made",
                           {madePictures("images", count,
                                         [](int64_t, Job&) {
                                             return flatPng({2, 2}, 0xff102030);
                                         }),
                            labelsCycling(count, 2)}};
        };
        const auto grow = [&](Job& job) -> Growth {
            for (; !mayEnd; QThread::msleep(1))
                job.checkCancelled();
            return listedSource(listing(9));
        };
        const Scratch scratch;
        Driver user;
        openMade(user, [&] { return growingSource(listing(4), grow); });
        user.waitUntil([&] { return user.window().currentView() != nullptr; }, "the first pictures");
        const ui::ExportChoice whole = user.window().exportChoices().back();
        mayEnd = true;
        user.waitUntil([&] { return user.window().shown().array->shape[0] == 9; }, "the whole list");
        user.window().startExport(whole, scratch.path("all.npy"));
        user.waitUntilIdle();
        QCOMPARE(readWhole(scratch.path("all.npy")).shape[0], 9);
    }

    void keepsItsPlaceWhileTheListGrows() {
        GrowingSource::Listed listed{.count = 1000};
        Driver user;
        openMade(user, [&] { return std::make_shared<GrowingSource>(listed); });
        user.waitUntilDrawn();
        clickItem(user, user.widget<QListView>("classes"), 2);
        clickItem(user, gridOf(user), 200);
        QCOMPARE(user.label("summary"), "500 of 1,000 samples so far · 1 selected");
        const int scrolled = gridOf(user).verticalScrollBar()->value();
        QVERIFY(scrolled > 0);
        user.waitUntil([&] { return user.window().jobs().running().size() == 1; }, "all but the listing");
        const int64_t reads = listed.reads;
        const QSignalSpy resets(&gridOf(user).samples(), &QAbstractItemModel::modelReset);
        for (const int64_t count : {3000, 9000}) {
            listed.count = count;
            listed.isWhole = count == 9000;
            user.waitUntil([&] { return gridOf(user).samples().rowCount() == count / 2; }, "the new samples");
            QCOMPARE(thumbnailAt(user, 200).pixel(0, 0), colourOfPicture(401));
        }
        user.waitUntilIdle();
        QCOMPARE(user.label("summary"), "4,500 of 9,000 samples · 1 selected");
        QCOMPARE(user.label("sampleTitle"), "Sample 401, class 1");
        QCOMPARE(gridOf(user).verticalScrollBar()->value(), scrolled);
        QCOMPARE(resets.size(), 0);
        QVERIFY(listed.reads - reads < 10);
    }

    void aPictureThatIsNotListedYetIsWaitedFor() {
        GrowingSource::Listed listed{.count = 10};
        Driver user;
        openMade(
            user, [&] { return std::make_shared<GrowingSource>(listed); }, ui::ShowAs{.slice = "-1"});
        user.waitUntil(
            [&] { return user.window().navigator().awaitsListing() && user.window().shown().source; },
            "the source");
        QVERIFY(!user.window().isDrawn() && !user.window().error());
        listed.count = 700;
        listed.isWhole = true;
        user.waitUntilDrawn();
        QCOMPARE(user.window().shown().array->name, "images[699]");
    }

    void followsAReshapeWithItsLabelsAndSelection() {
        std::vector<uint8_t> values(4 * 600);
        std::iota(values.begin(), values.end(), 0);
        Array target = labelsCycling(4, 2);
        target.name = "kind";
        Driver user;
        showMade(user, {*arrayOf("rows", blockOf(DType::UInt8, {4, 600}, values)), target});
        user.click("reshape");
        user.type("shape", "-1, 20, 30");
        user.clickTab("Gallery");
        QCOMPARE(thumbnailAt(user, 0).size(), QSize(30, 20));
        clickItem(user, user.widget<QListView>("classes"), 2);
        clickItem(user, gridOf(user), 1);
        QCOMPARE(user.label("sampleTitle"), "Sample 3, class 1");

        user.clickTab("Heatmap");
        user.type("shape", "-1, 3, 10, 20");
        user.clickTab("Gallery");
        QCOMPARE(thumbnailAt(user, 0).size(), QSize(20, 10));
        QCOMPARE(thumbnailAt(user, 0).pixel(0, 0), qRgb(600 % 256, 800 % 256, 1000 % 256));
        QCOMPARE(user.label("summary"), "2 of 4 samples · 1 selected");
        QCOMPARE(user.window().exportChoices().front().request.items.front().array->shape,
                 (Shape{4, 3, 10, 20}));
        QVERIFY(user.window().findChild<QAction*>("batches")->isEnabled());
    }
};

namespace {
const bool hasPictureGalleryTest = addSuite<PictureGalleryTest>();
}

} // namespace tg::test

#include "picture_gallery_test.moc"
