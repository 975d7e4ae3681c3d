#include "core/engine/slicer.h"
#include "core/formats/open_source.h"
#include "core/formats/open_stack.h"
#include "core/io/cloud/bucket.h"
#include "core/io/cloud/hub.h"
#include "core/io/cloud/signature.h"
#include "core/io/http/credentials.h"
#include "core/io/http/wait_listener.h"
#include "tests/core/matchers.h"
#include "tests/support/cloud/cloud_mocks.h"
#include "tests/support/made.h"

#include <QDateTime>

namespace tg::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::Not;

auto allAuthorised(const testing::Matcher<const std::string&>& header) {
    return Each(Field(&MirrorRequest::authorization, header));
}

MockService::Fault onTargetsWith(const std::string& part, const MirrorReply& reply) {
    return [=](const MirrorRequest& request) {
        return request.target.find(part) != std::string::npos ? std::optional(reply) : std::nullopt;
    };
}

template <typename Mock> class CloudTest : public testing::Test {
protected:
    CloudTest() { mock.setFiles({{"run/a.npy", file}}); }

    Error errorAt(const std::string& address) {
        return errorOf([&] { openSource(address, job); });
    }

    /// Each array of each kind of folder must be what it is on disk.
    void expectFoldersOpenAsOnDisk(const std::string& root) {
        for (const char* name :
             {"shards/safetensors", "shards/pytorch", "table_shards/hub", "table_shards/hive",
              "zarr/group_v2", "zarr/group_v3", "zarr/sharded", "picture_folder/classes"}) {
            SCOPED_TRACE(name);
            mock.setFiles(filesIn(fixture(name), "a b/"));
            const SourcePtr local = openSource(fixture(name), job);
            const SourcePtr remote = openSource(root + "/a b", job);
            EXPECT_EQ(remote->format(), local->format());
            EXPECT_EQ(remote->problems(job), local->problems(job));
            EXPECT_EQ(remote->allArrays(job).size(), local->allArrays(job).size());
            for (const ArrayPtr& array : local->allArrays(job)) {
                if (!array->problem()) {
                    EXPECT_EQ(
                        differenceBetween(readWhole(*remote->require(array->name, job)), readWhole(*array)),
                        "");
                }
            }
        }
    }

    Random random{1};
    const Block values = randomBlock(DType::Int32, {16, 16 * KiB}, random);
    const std::string file = npyFile(values);
    Mock mock;
    CloudEnvironment environment{mock.server.url()};
    TestJob job;
};

using Hub = CloudTest<MockHub>;
using Buckets = CloudTest<MockBucket>;

// No request is made here: the addresses are only parsed.
TEST_F(Hub, AddressesAndLinksNameThePlaceThatTheHubsClientTakes) {
    using cloud::HubAddress;
    EXPECT_EQ(HubAddress::parse("hf://o/m"), (HubAddress{"models", "o/m", "main", ""}));
    EXPECT_EQ(HubAddress::parse("hf://spaces/o/m@a%2Fb/x@1%20.npy"),
              (HubAddress{"spaces", "o/m", "a/b", "x@1%20.npy"}));
    EXPECT_EQ(HubAddress::parse("hf://datasets/o/d@refs/convert/parquet/x/"),
              (HubAddress{"datasets", "o/d", "refs/convert/parquet", "x/"}));
    for (const char* address :
         {"hf://", "hf://gpt2", "hf://datasets/d", "hf://o/..", "hf://o/m@", "hf://me:pw@o/m"})
        EXPECT_THAT(errorOf([&] { HubAddress::parse(address); }),
                    isError(ErrorKind::Usage, "hf://owner/model"));

    EXPECT_EQ(HubAddress::ofPage("https://hf.co/o/m/?library=x"), (HubAddress{"models", "o/m", "main", ""}));
    EXPECT_EQ(HubAddress::ofPage("https://huggingface.co/datasets/o/d/blob/refs%2Fpr%2F1/a%20b/c.csv"),
              (HubAddress{"datasets", "o/d", "refs/pr/1", "a b/c.csv"}));
    environment.set("HF_ENDPOINT", mock.server.url() + "/hub/");
    EXPECT_EQ(HubAddress::ofPage(mock.server.url() + "/hub/o/m/tree/v1"),
              (HubAddress{"models", "o/m", "v1", ""}));
    for (const std::string& link :
         std::vector<std::string>{"https://huggingface.co/o/m/resolve/main/a", "https://huggingface.co/o",
                                  "https://huggingface.co/api/models", "https://huggingface.co.example/o/m",
                                  mock.server.url() + "/o/m"})
        EXPECT_FALSE(HubAddress::ofPage(link)) << link;
}

TEST_F(Hub, FoldersOpenAsOnDisk) {
    mock.pageSize = 7;
    expectFoldersOpenAsOnDisk("hf://datasets/o/d@v1");
}

TEST_F(Hub, AFileIsResolvedOnceAtThePinnedCommit) {
    const std::string web = mock.server.url() + "/o/m/";
    for (const std::string& address : std::vector<std::string>{
             "hf://o/m", "hf://o/m/run/a.npy", web + "tree/main/run", web + "blob/main/run/a.npy",
             web + "resolve/" + MockHub::commit + "/run/a.npy"}) {
        const int64_t before = countOf(mock.server, MockHub::commit + std::string("/run/a.npy"));
        const ArrayPtr array = openSource(address, job)->onlyArray(job);
        for (const int64_t row : {3, 7, 11}) {
            const Box box{{row, 1, 1}, Range::all(values.shape[1])};
            EXPECT_EQ(differenceBetween(readBox(*array, box, job), valuesIn(values, box)), "");
        }
        EXPECT_EQ(countOf(mock.server, MockHub::commit + std::string("/run/a.npy")), before + 1) << address;
    }
    EXPECT_EQ(countOf(mock.storage, "range=any"), std::ssize(mock.storage.requests()));
}

TEST_F(Hub, AStepOfALinkedFolderOpensByItself) {
    mock.setFiles({{"step%201.npy", file}, {"step%202.npy", file}});
    for (const char* page : {"/o/m", "/o/m?library=x", "/datasets/o/d/tree/refs%2Fpr%2F1"}) {
        const Location folder = mock.server.url() + page;
        const Location step =
            placeInStep(folder, openStack(folder, job)->steps()->at(1), "data", job).location;
        EXPECT_EQ(openSource(step, job)->onlyArray(job)->shape, values.shape) << page;
    }
}

TEST_F(Hub, AResolverThatHasTheFileItselfStillServesRanges) {
    const Mirror mirror([&](const MirrorRequest&, size_t) { return MirrorReply{file}; });
    const ArrayPtr array = openSource(mirror.url() + "/resolve/a.npy", job)->onlyArray(job);
    EXPECT_EQ(differenceBetween(readWhole(*array), values), "");
    EXPECT_EQ(std::ranges::count(mirror.requests(), std::optional<int64_t>(), &MirrorRequest::last), 1);
}

TEST_F(Hub, TheLoginGoesToTheHubAlone) {
    const auto headerFor = [](const std::string& url) { return http::authorizationFor(QUrl(url.c_str())); };
    environment.home.write(".cache/huggingface/token", "hf_home\n");
    mock.setFiles({{"a.npy", file}, {"b.npy", file}});
    mock.pageSize = 1;
    EXPECT_EQ(openSource("hf://o/m", job)->allArrays(job).size(), 2U);
    EXPECT_THAT(mock.server.requests(), allAuthorised("Bearer hf_home"));
    EXPECT_THAT(mock.storage.requests(), allAuthorised(""));
    EXPECT_EQ(headerFor("https://huggingface.co/x"), "");

    // Each takes precedence over those before it.
    for (const auto& [name, value, path] :
         {std::tuple("XDG_CACHE_HOME", "~/x", "x/huggingface/token"),
          std::tuple("HF_HOME", "${HOME}/y", "y/token"), std::tuple("HF_TOKEN_PATH", "$HOME/z", "z")}) {
        environment.set(name, value);
        environment.home.write(path, name);
        EXPECT_EQ(headerFor(mock.server.url()), std::string("Bearer ") + name);
    }
    environment.set("HF_TOKEN", "hf_variable");
    EXPECT_EQ(headerFor(mock.server.url()), "Bearer hf_variable");
    EXPECT_EQ(headerFor("https://huggingface.co/x"), "Bearer hf_variable");
    environment.set("HF_TOKEN", "of-a-company-registry");
    EXPECT_EQ(headerFor(mock.server.url()), "Bearer of-a-company-registry");
    EXPECT_EQ(headerFor("https://huggingface.co/x"), "");
    environment.set("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1");
    EXPECT_EQ(headerFor(mock.server.url()), "");
}

TEST_F(Hub, SaysWhyARepositoryDoesNotOpen) {
    EXPECT_THAT(errorAt("hf://o/m/absent"), isError(ErrorKind::Io, "no such file or folder"));
    mock.setFault(onTargetsWith("", {"", 401}));
    EXPECT_THAT(errorAt("hf://o/m"),
                isError(ErrorKind::Io, "or it is private; for a private one, run `hf auth login`"));
    environment.set("HF_TOKEN", "s3cret");
    for (const auto& [reply, words] : std::vector<std::pair<MirrorReply, std::string>>{
             {{"s3cret", 404, "X-Error-Code: RepoNotFound\r\nX-Error-Message: s3cret\r\n"},
              "token in HF_TOKEN may not"},
             {{"", 404, "X-Error-Code: RevisionNotFound\r\n"}, "no such branch"},
             {{"", 401, "X-Error-Message: Invalid credentials in Authorization header\r\n"}, "has expired"},
             {{R"({"sha": "../s3cret"})"}, "not one of a Hugging Face Hub"},
             {{"s3cret"}, "not one of a Hugging Face Hub"}}) {
        mock.setFault(onTargetsWith("", reply));
        EXPECT_THAT(errorAt("hf://o/m").message(), AllOf(HasSubstr(words), Not(HasSubstr("s3cret"))));
    }
    mock.setFault([](const MirrorRequest& request) {
        return request.target.ends_with("auth-check") ? MirrorReply{"", 403, "X-Error-Code: GatedRepo\r\n"}
                                                      : MirrorReply{R"({"sha": "abc", "gated": "manual"})"};
    });
    EXPECT_THAT(errorAt("hf://o/m"), isError(ErrorKind::Io, "gated: ask for access"));
    mock.setFault(onTargetsWith("/tree/", {"[]", 200, "Link: <?cursor=1>; rel=\"next\"\r\n"}));
    EXPECT_THAT(errorAt("hf://o/m"), isError(ErrorKind::Io, "does not end"));
}

TEST_F(Hub, ARateLimitIsWaitedOutAndTheUserIsToldAndMayCancel) {
    bool hasRefused = false;
    mock.setFault([&](const MirrorRequest&) {
        return std::exchange(hasRefused, true)
                   ? std::nullopt
                   : std::optional(MirrorReply{"", 429, "RateLimit: \"api\";r=0;t=0\r\n"});
    });
    const auto start = std::chrono::steady_clock::now();
    EXPECT_EQ(openSource("hf://o/m", job)->allArrays(job).size(), 1U);
    EXPECT_GT(std::chrono::steady_clock::now() - start, std::chrono::milliseconds(900));

    mock.setFault(onTargetsWith("", {"", 429, "RateLimit: \"pages\";r=9;t=500, \"api\";r=0;t=299\r\n"}));
    std::string told;
    const http::WaitListener listener([&](const std::string& sentence) {
        told = sentence;
        job.cancel();
    });
    EXPECT_THAT(errorAt("hf://o/m"), isError(ErrorKind::Cancelled));
    EXPECT_THAT(told, HasSubstr("rate limit is used up; waiting 300 s"));
}

// botocore made these signatures. No request is made here.
TEST_F(Buckets, SignaturesAreThoseOfTheAwsClient) {
    const QDateTime time({2026, 1, 2}, {3, 4, 5}, Qt::UTC);
    const auto headerFor = [&](const char* url, const char* token) {
        return cloud::signedHeaders(QUrl::fromEncoded(url), {"ID", "s3cret", token}, "eu-west-1", time)
            .at("authorization");
    };
    EXPECT_EQ(headerFor("https://data.example:443/run%201/a+b%3D%C3%A9~*.npy", ""),
              "AWS4-HMAC-SHA256 Credential=ID/20260102/eu-west-1/s3/aws4_request, "
              "SignedHeaders=host;x-amz-content-sha256;x-amz-date, "
              "Signature=e7bbee1caef20c38be50906f7c15655d5267c451f5a6e5192f67944e546f9f39");
    EXPECT_THAT(
        headerFor("http://127.0.0.1:9000/data?prefix=a%20b%2F&list-type=2&continuation-token=x%2B%2F%3D",
                  "token"),
        HasSubstr("ec2e15ce5624b4ac9859d95a9b3875860f601f2f7ce3389eaf2c521f97473339"));
}

// No request is made here: the addresses are only compared.
TEST_F(Buckets, SettingsAreFoundAsTheAwsClientFindsThem) {
    using cloud::BucketSettings;
    const auto urlOf = [](const char* bucket) {
        return BucketSettings::ofS3().urlOf(bucket).toString().toStdString();
    };
    environment.set("AWS_ENDPOINT_URL", "");
    environment.set("STORAGE_EMULATOR_HOST", "");
    EXPECT_EQ(urlOf("data"), "https://data.s3.us-east-1.amazonaws.com/");
    EXPECT_EQ(urlOf("my.data"), "https://s3.us-east-1.amazonaws.com/my.data/");
    EXPECT_EQ(BucketSettings::ofGoogle().urlOf("data"), QUrl("https://storage.googleapis.com/data/"));
    EXPECT_EQ(BucketSettings::ofS3().keys.id, "");

    environment.home.write(".aws/credentials",
                           "[default]\r\naws_access_key_id=A\r\naws_secret_access_key = a,/+=\r\n");
    environment.home.write(
        ".aws/config",
        "# notes\n[default]\nregion = cn-north-1\n"
        "[profile own]\ns3 =\n  addressing_style = virtual\nservices = mine\n"
        "aws_access_key_id = B\naws_secret_access_key = b\naws_session_token = t\n"
        "[services mine]\nsts =\n  endpoint_url = x\ns3 =\n  endpoint_url = https://s.example/\n"
        "[profile sso]\nsso_account_id = 1\n[profile role]\nrole_arn = r\n"
        "[profile process]\ncredential_process = p\n");
    EXPECT_EQ(BucketSettings::ofS3().keys.secret, "a,/+=");
    EXPECT_EQ(urlOf("data"), "https://data.s3.cn-north-1.amazonaws.com.cn/");
    environment.set("AWS_PROFILE", "own");
    EXPECT_EQ(BucketSettings::ofS3().keys.sessionToken, "t");
    EXPECT_EQ(urlOf("data"), "https://data.s.example/");
    EXPECT_EQ(BucketSettings::ofGoogle().keys.id, "");
    environment.set("AWS_ENDPOINT_URL_S3", "https://storage.googleapis.com");
    EXPECT_EQ(BucketSettings::ofGoogle().keys.id, "B");

    environment.set("AWS_PROFILE", "absent");
    EXPECT_THAT(errorOf(BucketSettings::ofS3), isError(ErrorKind::Usage, "'absent' is in neither"));
    for (const char* profile : {"sso", "role", "process"}) {
        environment.set("AWS_PROFILE", profile);
        EXPECT_THAT(errorOf(BucketSettings::ofS3),
                    isError(ErrorKind::Unsupported, "aws configure export-credentials"));
    }
    environment.set("AWS_ACCESS_KEY_ID", "C");
    EXPECT_THAT(errorOf(BucketSettings::ofS3), isError(ErrorKind::Usage, "lacks its secret"));
    environment.set("AWS_SECRET_ACCESS_KEY", "c");
    EXPECT_EQ(BucketSettings::ofS3().keys.id, "C");
    environment.set("AWS_NO_SIGN_REQUEST", "YES");
    EXPECT_EQ(BucketSettings::ofS3().keys.id, "");
    environment.set("AWS_REGION", "a.example/");
    EXPECT_THAT(errorOf(BucketSettings::ofS3), isError(ErrorKind::Usage, "name of a region"));
}

TEST_F(Buckets, FoldersOpenAsOnDisk) {
    expectFoldersOpenAsOnDisk("gs://data");
    mock.pageSize = 1; // So they are too large to be listed at once.
    expectFoldersOpenAsOnDisk("s3://data");
}

TEST_F(Buckets, AListingKeepsOddNamesAndTellsOfVersions) {
    mock.setFiles({{"r/", ""},
                   {"r/.git/a", "1"},
                   {"r/.git/b", "2"},
                   {"r/a b+é&%20", "3"},
                   {"r/e/", ""},
                   {"r/x//y", "4"},
                   {"rest", "5"}});
    const StorePtr store = folderAt("s3://data/r/", job);
    EXPECT_THAT(store->keys(job), ElementsAre(".git/", "a b+é&%20", "x//y"));
    EXPECT_THAT(store->namesIn("", job), ElementsAre(".git/", "a b+é&%20", "e/", "x/"));
    EXPECT_FALSE(store->open("absent/too", job).bytes);
    const std::optional<std::string> version = store->versionOf("x//y", job);
    EXPECT_EQ(mock.server.requests().size(), 1U);
    EXPECT_EQ(store->readWhole("./a b+é&%20", 1, job)->text(), "3");
    EXPECT_EQ(store->readWhole("x//y", 1, job)->text(), "4");
    EXPECT_THAT(errorOf([&] { store->open("../rest", job); }), isError(ErrorKind::Damaged, "outside"));
    EXPECT_EQ(folderAt("s3://data/r", job)->versionOf("x//y", job), version);

    mock.setFiles({{"r/x//y", "6"}});
    EXPECT_NE(folderAt("s3://data/r", job)->versionOf("x//y", job), version);
    EXPECT_THAT(errorOf([&] { store->readWhole("x//y", 1, job); }), isError(ErrorKind::Changed, "ETag"));
    EXPECT_THAT(errorOf([&] { store->readWhole(".git/a", 1, job); }), isError(ErrorKind::Changed, "gone"));
}

/// Of 1,000 rows of two chunks, the first `rows` have their first.
Files sparseZarr(int rows) {
    Files files{{"z/.zarray",
                 R"({"zarr_format": 2, "shape": [1000, 2], "chunks": [1, 1], "dtype": "|u1", "order": "C",
                 "compressor": null, "filters": null, "fill_value": 45, "dimension_separator": "/"})"}};
    for (int row = 0; row < rows; ++row)
        files[fmt::format("z/{}/0", row)] = "x";
    return files;
}

TEST_F(Buckets, AbsentChunksCostNoRequest) {
    mock.setFiles(sparseZarr(3));
    EXPECT_EQ(readWhole("s3://data/z/").data.text(), "x-x-x-" + std::string(1994, '-'));
    EXPECT_LE(mock.server.requests().size(), 6U); // The listing, the metadata twice, and three chunks.
}

TEST_F(Buckets, ALargeStoreIsNotListedWholeAndNeverReadsAsItsFillOnceDeleted) {
    mock.setFiles(sparseZarr(1000));
    mock.pageSize = 10;
    const ArrayPtr array = openSource("s3://data/z", job)->onlyArray(job);
    EXPECT_EQ(readBox(*array, {{900, 1, 1}, Range::all(2)}, job).data.text(), "x-");
    EXPECT_LT(mock.server.requests().size(), 40U);
    mock.setFiles({});
    EXPECT_THAT(errorOf([&] {
                    readBox(*array, {{800, 1, 1}, Range::all(2)}, job);
                }),
                isError(ErrorKind::Changed, "gone"));
}

TEST_F(Buckets, FilesAndZarrNeedNoRightToList) {
    mock.setFault(onTargetsWith("list-type", {"<Error><Code>AccessDenied</Code></Error>", 403}));
    EXPECT_EQ(differenceBetween(readWhole("s3://data/run/a.npy"), values), "");
    EXPECT_THAT(errorAt("s3://data/run"),
                isError(ErrorKind::Io, "denied without credentials; set AWS_PROFILE"));
    mock.setFiles(sparseZarr(1));
    EXPECT_EQ(
        readBox(*openSource("s3://data/z", job)->onlyArray(job), {{0, 1, 1}, Range::all(2)}, job).data.text(),
        "x-");
    mock.setFiles(filesIn(fixture("shards/safetensors")));
    EXPECT_THAT(openSource("s3://data/model.safetensors.index.json", job)->problems(job), testing::IsEmpty());
}

TEST_F(Buckets, KeysFollowTheBucketsRegionAndNoRedirect) {
    environment.set("AWS_ACCESS_KEY_ID", "ID");
    environment.set("AWS_SECRET_ACCESS_KEY", "s3cret");
    const Mirror elsewhere([&](const MirrorRequest&, size_t) { return MirrorReply{file}; });
    mock.setFault([&](const MirrorRequest& request) {
        return request.authorization.find("/eu-west-2/") == std::string::npos
                   ? MirrorReply{"", 301, "x-amz-bucket-region: eu-west-2\r\n"}
                   : MirrorReply{"", 307, "Location: " + elsewhere.url() + "/a\r\n"};
    });
    EXPECT_EQ(differenceBetween(readWhole("s3://data/run/a.npy"), values), "");
    EXPECT_THAT(elsewhere.requests(), allAuthorised(""));

    environment.set("STORAGE_EMULATOR_HOST", fmt::format("127.0.0.1:{}", elsewhere.port()));
    openSource("gs://data/a.npy", job);
    EXPECT_THAT(elsewhere.requests(), allAuthorised(""));
    environment.set("CLOUDSDK_AUTH_ACCESS_TOKEN", "t");
    openSource("gs://data/a.npy", job);
    EXPECT_EQ(elsewhere.requests().back().authorization, "Bearer t");
}

TEST_F(Buckets, SaysWhyABucketDoesNotOpenAndQuotesNoSecret) {
    EXPECT_THAT(errorAt("s3://data/ru"), isError(ErrorKind::Io, "no such file or folder"));
    for (const char* address : {"s3://", "s3://me:s3cret@data/a", "s3://data/a?sig=s3cret", "gs://../a"})
        EXPECT_THAT(errorAt(address),
                    AllOf(isError(ErrorKind::Usage), Not(isError(ErrorKind::Usage, "s3cret"))));
    environment.set("AWS_ACCESS_KEY_ID", "s3cret");
    environment.set("AWS_SECRET_ACCESS_KEY", "s3cret");
    const auto refusal = [](const char* code, int status) {
        return MirrorReply{fmt::format("<Error><Code>{}</Code><Message>s3cret</Message></Error>", code),
                           status};
    };
    const auto listing = [](const std::string& inside) {
        return MirrorReply{"<ListBucketResult>" + inside + "</ListBucketResult>"};
    };
    for (const auto& [reply, words] : std::vector<std::pair<MirrorReply, std::string>>{
             {refusal("NoSuchBucket", 404), "no such bucket"},
             {refusal("SignatureDoesNotMatch", 403), "secret does not belong"},
             {refusal("ExpiredToken", 400), "has expired"},
             {refusal("s3cret", 403), "denied to the credentials in AWS_ACCESS_KEY_ID"},
             {{"", 301, "x-amz-bucket-region: s3cret.example/\r\n"}, "not an http(s) URL"},
             {{"<ListBucketResult><Contents>"}, "not a bucket's listing"},
             {{"<!DOCTYPE a [<!ENTITY b 'c'>]><ListBucketResult/>"}, "not a bucket's listing"},
             {listing("<Contents><Key>run/a</Key><Size>-1</Size></Contents>"), "not a bucket's listing"},
             {listing("<Contents><Key>other</Key><Size>1</Size></Contents>"), "outside the folder"},
             {listing("<IsTruncated>true</IsTruncated>"), "only a part"},
             {listing("<NextContinuationToken>1</NextContinuationToken>"), "does not end"}}) {
        mock.setFault(onTargetsWith("", reply));
        EXPECT_THAT(errorAt("s3://data/run/").message(), AllOf(HasSubstr(words), Not(HasSubstr("s3cret"))));
    }
}

} // namespace
} // namespace tg::test
