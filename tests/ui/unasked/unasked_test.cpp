#include "core/export/export.h"
#include "core/source/forwarding_source.h"
#include "core/source/listed_source.h"
#include "tests/support/jobs.h"
#include "tests/support/mirror.h"
#include "tests/ui/driver.h"
#include "tests/ui/made_files.h"
#include "tests/ui/suites.h"
#include "ui/features/scan/histogram_plot.h"
#include "ui/state/badges.h"

#include <QAbstractItemModelTester>
#include <QFileDialog>
#include <QPushButton>
#include <QTableView>
#include <QTest>

#include <filesystem>
#include <fstream>
#include <numeric>

namespace tg::test {
namespace {

std::string headerOfFloats(const Shape& shape) {
    return npyFile(
        fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': {}}}", formatShape(shape)));
}

/// Serves an .npy of zeros, however large, whose last value is NaN.
Mirror::Answer servingZeros(const Shape& shape) {
    return
        [header = headerOfFloats(shape), count = elementCount(shape)](const MirrorRequest& request, size_t) {
            if (request.target != "/far.npy")
                return MirrorReply{.status = 404};
            const int64_t size = std::ssize(header) + 4 * count;
            const int64_t last = std::min(request.last.value_or(request.from + MiB), size - 1);
            std::string body(last + 1 - request.from, '\0');
            for (int64_t at = request.from; at < std::ssize(header) && at <= last; ++at)
                body[at - request.from] = header[at];
            for (int64_t at = std::max(request.from, size - 2); at <= last; ++at)
                body[at - request.from] = '\xff';
            return MirrorReply{
                std::move(body), 206,
                fmt::format("Content-Range: bytes {}-{}/{}\r\nETag: \"1\"\r\n", request.from, last, size)};
        };
}

/// By this process so far, from any file.
int64_t bytesReadHere() {
    std::ifstream figures("/proc/self/io");
    std::string name;
    int64_t bytes = 0;
    figures >> name >> bytes;
    return bytes;
}

int64_t countedInHistogram(Driver& user) {
    const auto& counts = user.window().findChild<ui::HistogramPlot*>("histogram")->histogram().counts;
    return std::accumulate(counts.begin(), counts.end(), int64_t{0});
}

/// Empty if there is no such button in sight.
QString offerCalled(Driver& user, const QString& name) {
    for (const QAbstractButton* button : user.window().findChildren<QAbstractButton*>(name)) {
        if (button->isVisible())
            return button->text();
    }
    return {};
}

/// The histogram is the last to begin.
void awaitRest(Driver& user) {
    user.waitUntil(
        [&] { return countedInHistogram(user) > 0 || !offerCalled(user, "histogramCompute").isEmpty(); },
        "the histogram, or its offer");
    user.waitUntilIdle();
}

void awaitScan(Driver& user) {
    user.waitUntil([&] { return user.window().badges().isSourceScanned(user.window().shown().location); },
                   "the scan");
}

std::string writeNoise(const Scratch& scratch, const std::string& name, const Shape& shape) {
    Block values = Block::allocate(DType::Float32, shape);
    for (uint32_t state = 1; float& value : values.writable<float>()) {
        state = state * 1'664'525 + 1'013'904'223;
        value = static_cast<float>(state >> 12);
    }
    ExportRequest request;
    request.items.push_back({"noise", arrayOf("noise", values), Slice::all(shape)});
    TestJob job;
    exportArrays(request, scratch.path(name), job);
    return scratch.path(name);
}

/// It makes as many arrays as are asked for, each of which holds `bytes`.
class EndlessSource final : public ForwardingSource {
public:
    EndlessSource(SourcePtr inner, ByteSourcePtr bytes)
        : ForwardingSource(std::move(inner)), m_bytes(std::move(bytes)) {}

    void forEachArray(Job&, const std::function<bool(const ArrayPtr&)>& visit) const override {
        Array array = packedArray(DType::Float32, {1}, m_bytes);
        for (int64_t number = 0; visit(std::make_shared<const Array>(array));)
            array.name = std::to_string(++number);
    }

private:
    ByteSourcePtr m_bytes;
};

} // namespace

class UnaskedTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aUrlThatChangesLeavesNoOldPictureUnderANewIndex() {
        for (const char* view : {"heatmap", "montage", "lines"}) {
            std::atomic<bool> isReplaced = false;
            const Mirror server([&, zeros = servingZeros({4000, 8, 64, 64})](const MirrorRequest& request,
                                                                             size_t count) {
                MirrorReply reply = zeros(request, count);
                reply.headers = isReplaced && reply.status == 206 ? replaced(reply.headers, "\"1\"", "\"2\"")
                                                                  : reply.headers;
                return reply;
            });
            Driver user;
            user.window().showSource(server.url() + "/far.npy",
                                     ui::ShowAs{.slice = view == u"montage"_qs ? "0" : "0, 0", .view = view});
            user.waitUntilIdle();
            const SourcePtr before = user.window().shown().source;
            isReplaced = true;
            user.window().navigator().adjust(ui::SetPosition{0, 2777});
            user.waitUntil([&] { return user.window().shown().source != before; }, "a reload");
        }
    }

    void samplesALargeRemoteArray_data() {
        QTest::addColumn<Shape>("shape");
        QTest::addColumn<QString>("size");
        QTest::newRow("plane") << Shape{16'384, 32'768} << "2 GiB";
        QTest::newRow("vast") << Shape{350'000, 350'000} << "456 GiB";
        QTest::newRow("line") << Shape{1 << 29} << "2 GiB";
        QTest::newRow("lines") << Shape{1 << 27, 4} << "2 GiB";
    }

    void samplesALargeRemoteArray() {
        QFETCH(const Shape, shape);
        QFETCH(const QString, size);
        const Mirror mirror(servingZeros(shape));
        Driver user;
        user.window().showSource(mirror.url() + "/far.npy");
        awaitRest(user);
        QCOMPARE(offerCalled(user, "readAll"), "Sampled · Read all " + size);
        QVERIFY(user.label("legend").contains("Sampled"));
        QCOMPARE(offerCalled(user, "histogramCompute"), "Read all " + size);
        QVERIFY(user.inspector().contains("all values Read all " + size));
        QVERIFY(!user.window().badges().isArrayScanned(user.window().shown().location, "data"));
        QVERIFY(mirror.bytesSent() <= 32 * MiB);

        const int64_t sent = mirror.bytesSent();
        user.window().resize(user.window().size() - QSize(150, 100));
        user.press("F4");
        user.waitUntil([&] { return offerCalled(user, "overviewResume") == "Read all " + size; },
                       "the offer");
        user.waitUntilIdle();
        QCOMPARE(mirror.bytesSent(), sent);
    }

    void readsTheRestOnceWhenAsked() {
        const Mirror mirror(servingZeros({3200, 3200}));
        Driver user(ui::WindowOptions{.resources = {.memory = 16 * MiB}});
        user.window().showSource(mirror.url() + "/far.npy");
        awaitRest(user);
        QVERIFY(!user.label("legend").contains("NaN"));
        const int64_t sampled = mirror.bytesSent();
        user.click("readAll");
        user.waitUntil([&] { return countedInHistogram(user) == 3200 * 3200 - 1; }, "the histogram");
        user.window().resize(user.window().size() - QSize(200, 200));
        user.waitUntilIdle();
        QCOMPARE(offerCalled(user, "readAll"), "");
        QVERIFY(user.label("legend").contains("NaN") && user.label("legend").contains("Pooled"));
        QVERIFY(user.inspector().contains("NaN 1"));
        QVERIFY(mirror.bytesSent() - sampled < 4 * 3200 * 3200 + MiB);
    }

    void showsASmallRemotePlaneWholeAndOffersTheArray() {
        const Mirror mirror(servingZeros({512, 1024, 1024}));
        Driver user;
        user.window().showSource(mirror.url() + "/far.npy");
        awaitRest(user);
        QCOMPARE(countedInHistogram(user), 1 << 20);
        QCOMPARE(offerCalled(user, "readAll"), "");
        QVERIFY(user.inspector().contains("Read all 2 GiB"));
        QVERIFY(mirror.bytesSent() < 5 * MiB);
        user.clickTab("Montage");
        user.waitUntilIdle();
        QVERIFY(offerCalled(user, "readAll").endsWith("in sight"));
        QVERIFY(mirror.bytesSent() < (5 + 24) * MiB);
    }

    void fillsARemoteGalleryUpToTheLimit() {
        const Mirror mirror(servingZeros({40, 512, 512, 1}));
        Driver user;
        user.window().showSource(mirror.url() + "/far.npy", ui::ShowArray{.view = "gallery"});
        user.waitUntil([&] { return offerCalled(user, "readAll").endsWith("in sight"); }, "the offer");
        user.waitUntilIdle();
        QVERIFY(mirror.bytesSent() <= 32 * MiB);
        user.click("readAll");
        user.waitUntilIdle();
        QCOMPARE(offerCalled(user, "readAll"), "");
        QVERIFY(mirror.bytesSent() >= 40 * MiB);
    }

    void readsALocalFileOnce_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<Shape>("shape");
        QTest::newRow("plane") << "a.npy" << Shape{4000, 2000};
        QTest::newRow("small plane") << "a.npy" << Shape{2000, 2000};
        QTest::newRow("wide") << "a.npy" << Shape{400, 20'000};
        QTest::newRow("planes") << "a.safetensors" << Shape{2, 2500, 2000};
        QTest::newRow("with a checksum") << "a.npz" << Shape{4000, 2000};
    }

    void readsALocalFileOnce() {
        QFETCH(const QString, name);
        QFETCH(const Shape, shape);
        const Scratch scratch;
        const std::string path = writeNoise(scratch, name.toStdString(), shape);
        Driver user;
        const int64_t before = bytesReadHere();
        user.drop({path});
        awaitScan(user);
        awaitRest(user);
        QCOMPARE(countedInHistogram(user), shape.end()[-1] * shape.end()[-2]);
        QVERIFY(user.inspector().contains("NaN 0"));
        // The preview may take an eighth.
        const double passes = static_cast<double>(bytesReadHere() - before) /
                              static_cast<double>(std::filesystem::file_size(path));
        QVERIFY2(passes >= 1 && passes < 1.25, qPrintable(QString::number(passes)));
    }

    void stopsAtEightGibibytes() {
        const Scratch scratch;
        const std::string path = scratch.write("vast.npy", headerOfFloats({9 << 10, 512, 512}));
        std::filesystem::resize_file(path, std::filesystem::file_size(path) + 9 * GiB);
        Driver user;
        const int64_t before = bytesReadHere();
        user.drop({path});
        awaitRest(user);
        user.press("F4");
        user.waitUntil([&] { return offerCalled(user, "overviewResume") == "Read all 9 GiB"; }, "the offer");
        user.waitUntilIdle();
        QVERIFY(user.inspector().contains("Read all 9 GiB"));
        QVERIFY(!user.window().badges().isSourceScanned(path));
        QVERIFY(bytesReadHere() - before < 32 * MiB);
    }

    void readsOnlyWhatAReloadBrings() {
        const Scratch scratch;
        const auto bytes = std::make_shared<CountingSource>(Bytes::from(std::string(4000, '\0')));
        const auto listingOf = [&](const std::vector<std::string>& names) {
            Listing listing{.format = "made"};
            for (const std::string& name : names) {
                listing.arrays.push_back(packedArray(DType::Float32, {10, 10, 10}, bytes));
                listing.arrays.back().name = name;
            }
            return listedSource(std::move(listing));
        };
        const SourcePtr kept = listingOf({"a", "b"});
        Driver user;
        user.window().sources().addAdapter([&](const Location&, const SourcePtr&, Job&) { return kept; });
        const std::string path = writeCounting(scratch, "any.npy", {1});
        user.drop({path});
        awaitScan(user);
        awaitRest(user);
        QCOMPARE(bytes->bytesRead.exchange(0), 8000);
        user.window().sources().reload(path);
        user.waitUntilIdle();
        awaitScan(user);
        QCOMPARE(user.window().badges().of(path).size(), 2);
        QVERIFY(user.inspector().contains("zeros 1,000") && !user.inspector().contains("Stale"));
        QCOMPARE(countedInHistogram(user), 100);
        QCOMPARE(bytes->bytesRead.load(), 0);
    }

    void readsOnlyANewStepAndTheOneBefore() {
        const Scratch scratch;
        const Shape shape{16, 256, 256};
        const std::string noise = readFile(writeNoise(scratch, "noise.safetensors", shape));
        for (int step = 1; step <= 6; ++step)
            scratch.write(fmt::format("run/step_{}.safetensors", step), noise);
        Driver user;
        user.window().showSources({scratch.path("run")}, ui::ShowArray{}, Interpretation{.isStacked = true});
        awaitScan(user);
        user.press("F4");
        awaitRest(user);

        const int64_t before = bytesReadHere();
        std::filesystem::rename(scratch.path("noise.safetensors"), scratch.path("run/step_7.safetensors"));
        user.waitUntil([&] { return user.window().shown().array->shape[0] == 7; }, "the new step");
        awaitScan(user);
        awaitRest(user);
        QVERIFY(user.inspector().contains("NaN 0") && !user.inspector().contains("Stale"));
        const double steps =
            static_cast<double>(bytesReadHere() - before) / static_cast<double>(noise.size());
        QVERIFY2(steps >= 1 && steps < 2.5, qPrintable(QString::number(steps)));
    }

    void holdsFewOfVeryManyArrays() {
        const Scratch scratch;
        const ByteSourcePtr bytes = memorySource(Bytes::from(std::string(4, '\0')));
        Driver user;
        user.window().sources().addAdapter([&](const Location&, const SourcePtr& opened, Job&) {
            return std::make_shared<const EndlessSource>(opened, bytes);
        });
        const std::string path = writeCounting(scratch, "any.npy", {2, 2});
        user.drop({path});
        user.waitUntil([&] { return bytes.use_count() > 1000; }, "the scan");
        user.waitUntilIdle();
        QVERIFY(bytes.use_count() < 20'010);
        QVERIFY(!user.window().badges().isSourceScanned(path));
    }

    void keepsTheLastGoodFiguresOfAFileThatIsRewritten() {
        const Scratch scratch;
        const std::string path = writeCounting(scratch, "live.npy", {10, 10});
        Driver user;
        user.drop({path});
        awaitRest(user);
        scratch.write("live.npy", "");
        user.waitUntil([&] { return user.inspector().contains("last good version"); }, "the mark");
        user.waitUntilIdle();
        QVERIFY(user.inspector().contains("max 99.0") && !user.inspector().contains("open it again"));
        QCOMPARE(user.label("histogramNote"), "Stale: of the last good version");
        QCOMPARE(countedInHistogram(user), 100);

        writeCounting(scratch, "live.npy", {20, 10});
        user.waitUntil([&] { return countedInHistogram(user) == 200; }, "the new histogram");
        user.waitUntilIdle();
        QVERIFY(user.inspector().contains("max 199.0") && !user.inspector().contains("last good version"));
        QVERIFY(user.window().findChild<QLabel*>("histogramNote")->isHidden());
    }

    void filtersTheOverview() {
        const Scratch scratch;
        for (const char* name : {"run/attn_1.npy", "run/mlp.npy", "run/ATTN_2.npy"})
            writeCounting(scratch, name, {name[4] == 'A' ? 4 : 2, 2});
        Driver user;
        user.drop({scratch.path("run")});
        user.press("F4");
        awaitScan(user);
        auto& table = user.widget<QTableView>("overviewTable");
        const QAbstractItemModelTester tester(table.model());
        table.sortByColumn(5, Qt::DescendingOrder);
        user.type("filter", "attn");
        QTRY_COMPARE(user.label("overviewSummary"), "2 of 3 arrays match 'attn' · 12 values · 48 B");
        QCOMPARE(table.model()->rowCount(), 2);
        QVERIFY(table.model()->index(0, 0).data().toString().startsWith("ATTN_2"));

        user.click("overviewExport");
        auto& dialog = user.widget<QFileDialog>({});
        Q_EMIT dialog.fileSelected(QString::fromStdString(scratch.path("out.csv")));
        dialog.close();
        user.waitUntilIdle();
        QCOMPARE(std::ranges::count(readFile(scratch.path("out.csv")), '\n'), 3);
        user.widget<QLineEdit>("filter").setText("nothing");
        QCOMPARE(table.model()->rowCount(), 0);
        user.widget<QLineEdit>("filter").clear();
        QCOMPARE(user.label("overviewSummary"), "3 arrays · 16 values · 64 B");
    }
};

const bool hasUnaskedTest = addSuite<UnaskedTest>();

} // namespace tg::test

#include "unasked_test.moc"
