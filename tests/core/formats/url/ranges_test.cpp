#include "core/engine/tiles.h"
#include "core/io/http/remote_file.h"
#include "tests/core/formats/url/served.h"

#include <future>

namespace tg::test {
namespace {

using namespace std::chrono_literals;
using UrlRanges = Served;

MirrorReply part(std::string body, const std::string& range) {
    return {std::move(body), 206, "Content-Range: " + range + "\r\n"};
}

TEST_F(UrlRanges, ARowCostsOneRequestOnTheSameConnectionAndIsKept) {
    const Mirror mirror(always({file}));
    const ArrayPtr array = arrayAt(mirror);
    for (const int64_t row : {9, 3, 9, 3})
        EXPECT_EQ(misreadOfRow(*array, row), "");
    EXPECT_EQ(mirror.requests().size(), 3U);
    EXPECT_EQ(mirror.connections(), 1);
    EXPECT_LE(mirror.bytesSent(), (64 + 2 * 72) * KiB);
}

TEST_F(UrlRanges, NearbyRangesAreMerged) {
    const Mirror mirror(always({file}));
    const Box column{Range::all(16), {5, 1, 1}};
    EXPECT_EQ(differenceBetween(readBox(*arrayAt(mirror), column, job), valuesIn(values, column)), "");
    EXPECT_EQ(mirror.requests().size(), 2U);
}

TEST_F(UrlRanges, SmallReadsInSequenceReadEverFurtherAhead) {
    const Mirror mirror(always({gzipped(file)}));
    EXPECT_EQ(differenceBetween(readWhole(*arrayAt(mirror)), values), "");
    EXPECT_LE(mirror.requests().size(), 7U);
}

TEST_F(UrlRanges, MoreRequestsAreInFlightThanThereAreDecoders) {
    std::mutex mutex;
    std::condition_variable arrived;
    int waiting = 0;
    std::atomic<bool> haveMet = true;
    const Mirror mirror([&](const MirrorRequest&, size_t earlier) {
        std::unique_lock lock(mutex);
        waiting += earlier > 0 ? 1 : 0;
        arrived.notify_all();
        if (earlier > 0 && !arrived.wait_for(lock, 20s, [&] { return waiting >= 4; }))
            haveMet = false;
        return MirrorReply{file};
    });
    const Box apart{{3, 4, 4}, {0, 1, 10}};
    EXPECT_EQ(differenceBetween(readBox(*arrayAt(mirror), apart, job), valuesIn(values, apart)), "");
    EXPECT_TRUE(haveMet);
}

TEST_F(UrlRanges, APassTakesAFewLongRequestsAtOnceAndNothingBeyondItsBox) {
    constexpr int64_t rowBytes = 3 * MiB;
    const std::string large = npyFile("{'descr': '|u1', 'fortran_order': False, 'shape': (9, 3145728)}") +
                              std::string(9 * rowBytes, 'x');
    std::mutex mutex;
    std::condition_variable arrived;
    int waiting = 0;
    std::atomic<bool> haveMet = true;
    const Mirror mirror([&](const MirrorRequest& request, size_t earlier) {
        std::unique_lock lock(mutex);
        waiting += earlier > 0 ? 1 : 0;
        arrived.notify_all();
        if (earlier > 0 && !arrived.wait_for(lock, 20s, [&] { return waiting >= 8; }))
            haveMet = false;
        const int64_t last = request.last.value_or(0);
        return part(large.substr(request.from, last + 1 - request.from),
                    fmt::format("bytes {}-{}/{}", request.from, last, large.size()));
    });
    const ArrayPtr array = arrayAt(mirror);
    std::atomic<int64_t> right = 0;
    for (const TileOrder order : {TileOrder::Unplaced, TileOrder::RowMajor})
        forEachTile(*array, {{0, 1, 8}, Range::all(rowBytes)}, order, job, [&](const Tile& tile) {
            right += tile.block.data.text().find_first_not_of('x') == std::string::npos
                         ? tile.block.data.size()
                         : 0;
        });
    EXPECT_EQ(right, 2 * 8 * rowBytes);
    EXPECT_TRUE(haveMet);
    EXPECT_EQ(mirror.requests().size(), 9U);
    EXPECT_EQ(mirror.bytesSent(), std::ssize(large) - rowBytes);
}

TEST_F(UrlRanges, CancellingEndsALongRangeAndLeavesTheSourceUsable) {
    const Mirror mirror([&](const MirrorRequest&, size_t earlier) {
        if (earlier == 1)
            job.cancel();
        return MirrorReply{
            .body = file, .breaksAfter = earlier == 1 ? 300'000 : std::string::npos, .stalls = true};
    });
    const ArrayPtr array = arrayAt(mirror);
    EXPECT_THAT(errorOf([&] { readBox(*array, wholeBox(array->shape), job); }),
                isError(ErrorKind::Cancelled));
    EXPECT_EQ(differenceBetween(readWhole(*array), values), "");
    EXPECT_EQ(mirror.connections(), 2);
}

TEST_F(UrlRanges, OverlappingReadsOfAnySizeAreRightUnderAnyBudget) {
    const Bytes all = Bytes::from(file);
    for (const int64_t memory : {int64_t{1}, 600 * KiB, 64 * MiB}) {
        TestJob own({.memory = memory, .threads = 3});
        const auto remote =
            std::make_shared<CountingSource>(all, ReadHints{.mergeGap = 64 * KiB, .remote = true});
        const ByteSourcePtr cached = http::withReadAhead(remote, 8 * KiB, {}, own);
        own.forEach(200, [&](int64_t i) {
            const int64_t offset = i * 104'729 % all.size();
            const int64_t length =
                std::min(all.size() - offset, 1 + i * 7'919 % (i % 5 == 0 ? 700'000 : 9'000));
            EXPECT_TRUE(cached->fetch(offset, length, own).text() == all.part(offset, length).text()) << i;
        });
        if (memory > all.size()) {
            EXPECT_LT(remote->bytesRead, 2 * all.size());
        }
    }
}

TEST_F(UrlRanges, AServerWithoutRangesIsDownloadedOnce) {
    const Mirror mirror(always({.body = file, .honoursRange = false}));
    EXPECT_EQ(misreadOf(*arrayAt(mirror), values, 2), "");
    EXPECT_EQ(mirror.requests().size(), 1U);
}

TEST_F(UrlRanges, ADownloadHasProgressAndCanBeCancelled) {
    const Mirror mirror(
        always({.body = file, .honoursRange = false, .breaksAfter = file.size() / 2, .stalls = true}));
    auto opening = std::async(std::launch::async, [&] { return errorOf([&] { arrayAt(mirror); }); });
    while (job.progress() < 0.49 && opening.wait_for(1ms) == std::future_status::timeout) {
    }
    EXPECT_NEAR(job.progress(), 0.5, 0.01);
    job.cancel();
    EXPECT_THAT(opening.get(), isError(ErrorKind::Cancelled));
}

TEST_F(UrlRanges, ShortWideAndBrokenAnswersAreMadeUpFor) {
    const Mirror mirror([&](const MirrorRequest& request, size_t earlier) {
        if (earlier == 1)
            return MirrorReply{"Busy", 503};
        if (earlier == 2)
            return MirrorReply{.body = file, .breaksAfter = 1000};
        const int64_t first = request.from / 5000 * 5000;
        return part(file.substr(first, 20'000),
                    fmt::format("bytes {}-{}/{}", first, first + 19'999, file.size()));
    });
    EXPECT_EQ(misreadOfRow(*arrayAt(mirror), 4), "");
}

TEST_F(UrlRanges, AWrongAnswerIsNeverTakenForData) {
    const std::string size = std::to_string(file.size());
    const std::string bytes(100, 'x');
    const std::vector<std::pair<MirrorReply, std::string>> cases{
        {part(bytes, "bytes 0-99/" + size), "sent the range 'bytes 0-99/"},
        {part(bytes, "bytes 600000-600099/" + size), "when asked for offset 524288"},
        {part(bytes, "bytes 524288-524299/" + size), "sent 100 bytes for the Content-Range"},
        {part(bytes, "bytes 524288-524387/524300"), "invalid Content-Range"},
        {part(bytes, "items 524288-524387/" + size), "invalid Content-Range"},
        {{bytes, 206}, "invalid Content-Range"},
        {{.body = file, .headers = "Content-Encoding: gzip\r\n"}, "content coding 'gzip'"},
        {{.body = "<html>", .headers = "Content-Type: text/html\r\n", .honoursRange = false}, "web page"},
        {{.body = file, .breaksAfter = 0}, "connection"},
        {{.status = 500}, "HTTP 500 Status (tried 4 times)"},
    };
    for (const auto& [reply, words] : cases) {
        const Mirror mirror(afterOpening(reply));
        const ArrayPtr array = arrayAt(mirror);
        EXPECT_THAT(errorOf([&] { misreadOfRow(*array, 8); }).message(), testing::HasSubstr(words));
    }
}

TEST_F(UrlRanges, AChangedFileIsNeverMixedWithTheOld) {
    const std::string date = "Last-Modified: Mon, 01 Jan 2024 00:00:00 GMT\r\n";
    const std::string tag = "ETag: \"a\"\r\n";
    const std::vector<std::pair<MirrorReply, std::string>> cases{
        {{file, 200, date + "ETag: \"b\"\r\n"}, "another ETag"},
        {{file, 200, date + "ETag: \"b\"\r\n", false}, "another ETag"},
        {{file, 200, replaced(date, "00 GMT", "01 GMT") + tag}, "another Last-Modified"},
        {{file + "more", 200, date + tag}, "bytes"},
        {{"short", 200, date + tag}, "shrank"},
        {{.status = 404}, "it is gone"},
    };
    for (const auto& [reply, words] : cases) {
        const Mirror mirror(afterOpening(reply, date + tag));
        const ArrayPtr array = arrayAt(mirror);
        EXPECT_THAT(errorOf([&] { misreadOfRow(*array, 8); }), isError(ErrorKind::Changed, words));
    }
    const Mirror weakening(afterOpening({file, 200, "ETag: W/\"a\"\r\n"}, tag));
    EXPECT_EQ(misreadOfRow(*arrayAt(weakening), 8), "");
}

TEST_F(UrlRanges, AFileInTheGzipCodingIsTakenWhole) {
    const Mirror mirror(always({.body = gzipped(file), .headers = "Content-Encoding: gzip\r\n"}));
    EXPECT_EQ(misreadOfRow(*arrayAt(mirror), 8), "");
    const Mirror brotli(always({.body = file, .headers = "Content-Encoding: br\r\n"}));
    EXPECT_THAT(errorOf([&] { arrayAt(brotli); }), isError(ErrorKind::Unsupported, "content coding 'br'"));
}

TEST_F(UrlRanges, SaysWhyAUrlDoesNotOpen) {
    const std::vector<std::pair<MirrorReply, std::string>> cases{
        {{.status = 404}, "no such file (HTTP 404)"},
        {{"No", 401, "WWW-Authenticate: Bearer\r\n"},
         "HTTP 401 Status; to send a token, set TENSORGLASS_TOKEN"},
        {{"No", 401, "WWW-Authenticate: Basic realm=\"x\"\r\n"}, "HTTP 401"},
        {{.status = 403}, "HTTP 403"},
        {{"\n <!DOCTYPE html><html>Please log in"}, "answers with a web page"},
        {{.body = "<html>Index", .honoursRange = false}, "answers with a web page"},
        {{""}, "the file is empty"},
        {{"", 302, "Location: /again\r\n"}, "redirects more than"},
        {{"", 302, "Location: ftp://127.0.0.1/a.npy\r\n"}, "not an http(s) URL"},
    };
    for (const auto& [reply, words] : cases) {
        const Mirror mirror([&reply = reply](const MirrorRequest& request, size_t) {
            return request.target.starts_with("/a.npy/") ? MirrorReply{.status = 404} : reply;
        });
        EXPECT_THAT(errorOf([&] { arrayAt(mirror); }).message(), testing::HasSubstr(words));
    }
    EXPECT_THAT(errorOf([&] { open("http://"); }), isError(ErrorKind::Usage, "not a valid URL"));

    const Mirror stalled(always({.body = file, .breaksAfter = 0, .stalls = true}));
    options.retry.stall = 30ms;
    EXPECT_THAT(errorOf([&] { arrayAt(stalled); }), isError(ErrorKind::Io, "sent nothing for 0.03 s"));
}

TEST_F(UrlRanges, AStoreStaysInItsFolderAndNoticesAChangedChunk) {
    const Mirror mirror([](const MirrorRequest& request, size_t earlier) {
        return request.target.starts_with("/a%20b/c")
                   ? MirrorReply{"chunk", 200, fmt::format("ETag: \"{}\"\r\n", earlier)}
                   : MirrorReply{"Not here", 404};
    });
    const StorePtr store = http::urlStore(std::make_shared<http::Client>(options.retry),
                                          QUrl(QString::fromStdString(mirror.url() + "/a b/?sig=1")), KiB);
    EXPECT_EQ(store->readWhole("c/0 #?%2F", 5, job)->text(), "chunk");
    EXPECT_FALSE(store->readWhole("http://elsewhere/x", 5, job));
    EXPECT_FALSE(store->open("absent", job).bytes);
    EXPECT_EQ(mirror.requests()[0].target, "/a%20b/c/0%20%23%3F%252F?sig=1");
    EXPECT_EQ(mirror.connections(), 1);

    EXPECT_THAT(errorOf([&] { store->readWhole("c/0 #?%2F", 5, job); }), isError(ErrorKind::Changed, "ETag"));
    EXPECT_THAT(errorOf([&] { store->readWhole("c/1", 4, job); }), isError(ErrorKind::OverLimit, "'c/1'"));
    for (const char* key : {"../c", "c/../../c", "/c", "//elsewhere/c", "..\\c"})
        EXPECT_THAT(errorOf([&] { store->open(key, job); }), isError(ErrorKind::Damaged, "outside"));
}

} // namespace
} // namespace tg::test
