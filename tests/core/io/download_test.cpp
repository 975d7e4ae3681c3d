#include "core/io/http/download.h"

#include "tests/support/files.h"
#include "tests/support/mirror_faults.h"
#include "tests/support/reading.h"

#include <QElapsedTimer>
#include <gmock/gmock.h>

#include <filesystem>

namespace tg::test {
namespace {

using namespace std::chrono_literals;
using std::filesystem::exists;
using testing::AllOf;
using testing::HasSubstr;

class Downloading : public testing::Test {
protected:
    Download from(const std::vector<const Mirror*>& mirrors) const {
        Download request{.path = path, .retry = {.stall = 60s, .firstPause = 1ms, .rounds = 3}};
        for (const Mirror* mirror : mirrors)
            request.urls.push_back(mirror->url() + "/file.gz");
        request.isRight = [this](const std::string& partial) {
            EXPECT_FALSE(exists(path)) << "it took its name before it was verified";
            return readFile(partial) == content;
        };
        return request;
    }

    void expectArrival(const Download& request, size_t servedBy = 0) {
        EXPECT_EQ(download(request, job), servedBy);
        EXPECT_TRUE(readFile(path) == content);
        EXPECT_FALSE(exists(partialPath(path)));
    }

    static Mirror::Answer always(MirrorReply reply) {
        return [reply = std::move(reply)](const MirrorRequest&, size_t) { return reply; };
    }
    static std::vector<int64_t> offsetsAsked(const Mirror& mirror) {
        std::vector<int64_t> offsets;
        std::ranges::transform(mirror.requests(), std::back_inserter(offsets), &MirrorRequest::from);
        return offsets;
    }

    const std::string content = readFile(fashionMnist("t10k-labels-idx1-ubyte.gz"));
    Scratch scratch;
    const std::string path = scratch.path("file.gz");
    TestJob job;
};

TEST_F(Downloading, ReportsProgressUpToTheSize) {
    const Mirror mirror(always({content}));
    Download request = from({&mirror});
    TransferProgress last;
    request.report = [&](const TransferProgress& progress) { last = progress; };
    expectArrival(request);
    EXPECT_EQ(last.bytes, 5125);
    EXPECT_EQ(last.total, 5125);
    EXPECT_GT(last.bytesPerSecond, 0);
}

TEST_F(Downloading, KeepsAFileThatTheServerCallsGzipEncoded) {
    const Mirror mirror(always({.body = content, .headers = "Content-Encoding: gzip\r\n"}));
    expectArrival(from({&mirror}));
}

TEST_F(Downloading, ResumesThroughARedirect) {
    writeFile(partialPath(path), content.substr(0, 700));
    const Mirror target(always({content}));
    const Mirror front(always({"Moved", 302, "Location: " + target.url() + "/elsewhere\r\n"}));
    expectArrival(from({&front}));
    EXPECT_EQ(target.requests(), (std::vector<MirrorRequest>{{"/elsewhere", 700}}));
}

TEST_F(Downloading, GoesOnForAsLongAsEachTryGetsFurther) {
    const Mirror mirror(always({.body = content, .breaksAfter = 1000}));
    expectArrival(from({&mirror}));
    EXPECT_EQ(offsetsAsked(mirror), (std::vector<int64_t>{0, 1000, 2000, 3000, 4000, 5000}));
}

TEST_F(Downloading, StartsOverIfRangeIsIgnored) {
    writeFile(partialPath(path), content.substr(0, 700));
    const Mirror mirror(always({.body = content, .honoursRange = false}));
    expectArrival(from({&mirror}));
    EXPECT_EQ(offsetsAsked(mirror), std::vector<int64_t>{700});
}

TEST_F(Downloading, StartsOverIfTheFileHasChanged) {
    for (const int64_t kept : {700, 9000}) {
        std::filesystem::remove(path);
        writeFile(partialPath(path), std::string(kept, 'x'));
        const Mirror mirror(always({content}));
        expectArrival(from({&mirror}));
        EXPECT_EQ(offsetsAsked(mirror), (std::vector<int64_t>{kept, 0}));
    }
}

TEST_F(Downloading, AcceptsAPartialFileThatIsWhole) {
    writeFile(partialPath(path), content);
    const Mirror mirror(always({content}));
    expectArrival(from({&mirror}));
    EXPECT_EQ(mirror.requests().size(), 1U);
}

TEST_F(Downloading, RetriesABusyServerButNotAMissingFile) {
    const Mirror missing(always({.status = 404}));
    const Mirror busy([&](const MirrorRequest&, size_t earlier) {
        return earlier < 2 ? MirrorReply{"Busy", 503} : MirrorReply{content};
    });
    expectArrival(from({&missing, &busy}), 1);
    EXPECT_EQ(missing.requests().size(), 1U);
    EXPECT_EQ(busy.requests().size(), 3U);
}

TEST_F(Downloading, AFaultIsNamedAndCostsNothingThatHadArrived) {
    MirrorReply pageWithRanges = loginPage();
    pageWithRanges.honoursRange = true;
    const std::vector<std::pair<MirrorReply, std::string>> cases{
        {{.status = noAnswer, .stalls = true}, "sent nothing for"},
        {{.body = content, .breaksAfter = 0, .stalls = true}, "sent nothing for"},
        {{.status = noAnswer}, "the connection failed"},
        {{.body = content, .honoursRange = false, .breaksAfter = 0}, "the connection"},
        {loginPage(), "answers with a web page"},
        {pageWithRanges, "answers with a web page"},
        {{.status = 511}, "log in with a browser"},
    };
    writeFile(partialPath(path), content.substr(0, 700));
    for (const auto& [reply, words] : cases) {
        const Mirror mirror(always(reply));
        Download request = from({&mirror});
        request.retry = {.stall = reply.stalls ? 50ms : 60s, .rounds = 1};
        EXPECT_THAT(errorOf([&] { download(request, job); }).message(), HasSubstr(words));
        EXPECT_FALSE(exists(path));
        EXPECT_TRUE(readFile(partialPath(path)) == content.substr(0, 700)) << words;
    }
    const Mirror sound(always({content}));
    expectArrival(from({&sound}));
    EXPECT_EQ(offsetsAsked(sound), std::vector<int64_t>{700});
}

TEST_F(Downloading, GoesOnAfterAShortRange) {
    writeFile(partialPath(path), content.substr(0, 1125));
    const Mirror mirror([&](const MirrorRequest& request, size_t) {
        return MirrorReply{
            content.substr(request.from, 2000), 206,
            fmt::format("Content-Range: bytes {}-{}/5125\r\n", request.from, request.from + 1999)};
    });
    expectArrival(from({&mirror}));
    EXPECT_EQ(offsetsAsked(mirror), (std::vector<int64_t>{1125, 3125}));
}

TEST_F(Downloading, WaitsAsLongAsTheServerAsks) {
    const Mirror mirror([&](const MirrorRequest&, size_t earlier) {
        return earlier == 0 ? MirrorReply{"", 429, "Retry-After: 1\r\n"} : MirrorReply{content};
    });
    QElapsedTimer clock;
    clock.start();
    expectArrival(from({&mirror}));
    EXPECT_GE(clock.elapsed(), 900);
}

TEST_F(Downloading, NamesEachMirrorsFaultAndLeavesNothing) {
    const Mirror wrong(always({"another file"}));
    const Mirror down(always({.status = 500}));
    const Mirror endless(always({std::string(20'000, 'x')}));
    Download request = from({&wrong, &down, &endless});
    request.mostBytes = 10'000;
    EXPECT_THAT(
        errorOf([&] { download(request, job); }).message(),
        AllOf(HasSubstr(wrong.url()), HasSubstr("checksum"), HasSubstr("HTTP 500"), HasSubstr("far more")));
    EXPECT_EQ(down.requests().size(), 3U);
    EXPECT_TRUE(std::filesystem::is_empty(scratch.path()));
}

TEST_F(Downloading, ALaterRunResumesWhatWasCancelled) {
    const Mirror mirror([&](const MirrorRequest&, size_t earlier) {
        return earlier == 0 ? MirrorReply{.body = content, .breaksAfter = 2000, .stalls = true}
                            : MirrorReply{content};
    });
    TestJob first;
    Download request = from({&mirror});
    request.report = [&](const TransferProgress& progress) {
        if (progress.bytes == 2000)
            first.cancel();
    };
    EXPECT_EQ(errorOf([&] { download(request, first); }).kind(), ErrorKind::Cancelled);
    expectArrival(from({&mirror}));
    EXPECT_EQ(offsetsAsked(mirror), (std::vector<int64_t>{0, 2000}));
}

} // namespace
} // namespace tg::test
