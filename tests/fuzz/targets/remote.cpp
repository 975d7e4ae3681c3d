#include "tests/fuzz/targets/remote.h"

#include "core/formats/url/url.h"
#include "core/formats/vineyard/client/address.h"
#include "core/io/cloud/bucket.h"
#include "core/io/cloud/hub.h"
#include "core/io/ssh/address.h"
#include "tests/fuzz/targets/exploring.h"
#include "tests/fuzz/targets/notation.h"
#include "tests/fuzz/targets/played_server.h"
#include "tests/support/files.h"
#include "tests/support/made.h"

#include <QProcessEnvironment>

namespace tg::fuzz {
namespace {

constexpr const char* playedOrigin = "http://127.0.0.1";
constexpr RetryPolicy withoutRetries{.stall = std::chrono::seconds(10), .rounds = 1};

/// Neither the user's keys nor their proxies take part. Gives the file that AWS's settings are read from.
const std::string& isolateSettings() {
    static const test::Scratch scratch;
    static const std::string path = [] {
        for (const QString& name : QProcessEnvironment::systemEnvironment().keys()) {
            if (name.startsWith("AWS_") || name.endsWith("_proxy", Qt::CaseInsensitive))
                qunsetenv(qPrintable(name));
        }
        qputenv("all_proxy", playedOrigin); // Or a redirect would have libproxy search for one.
        qputenv("HF_ENDPOINT", playedOrigin);
        qputenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1");
        for (const char* name : {"AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"})
            qputenv(name, scratch.path("config").c_str());
        return scratch.path("config");
    }();
    return path;
}

int64_t arraysServedBy(std::string_view input, const std::function<SourcePtr(Job&)>& open) {
    isolateSettings();
    int64_t arrays = 0;
    playServer(Protocol::Http, input, [&] { arrays = arraysReadOf(open); });
    return arrays;
}

SourcePtr openFolderOf(cloud::Volume volume, Job& job) {
    volume.blockBytes = UrlOptions().blockBytes;
    std::optional<Error> refusal;
    return openInput({.store = cloud::placeIn(volume, "", refusal, job).store}, job);
}

/// Its body ends where the server hangs up, so no length stands in a mutation's way.
std::string httpReply(std::string_view status, std::string_view headers, std::string_view body = {}) {
    return fmt::format("HTTP/1.1 {}\r\n{}\r\n{}", status, headers, body);
}

std::string servedArray() {
    return test::npyFile("{'descr': '|u1', 'fortran_order': False, 'shape': (2, 3)}", "abcdef");
}

std::string partialReply() {
    const std::string file = servedArray();
    return httpReply("206 Partial Content",
                     fmt::format("Content-Range: bytes 0-{0}/{1}\r\nContent-Length: {1}\r\nETag: \"e\"\r\n"
                                 "Last-Modified: Tue, 02 Jan 2024 03:04:05 GMT\r\n",
                                 file.size() - 1, file.size()),
                     file);
}

/// Every other request is told that there is no such file.
std::string scriptOf(std::vector<std::pair<std::string, std::string>> replies) {
    replies.emplace_back("GET", httpReply("404 Not Found", ""));
    return Bundle{"", std::move(replies)}.spelt();
}

} // namespace

int64_t runHttp(std::string_view input) {
    return arraysServedBy(input, [](Job& job) {
        return openUrl(std::string(playedOrigin) + "/a.npy", {.retry = withoutRetries}, job);
    });
}

Seeds httpSeeds() {
    const std::string file = servedArray();
    const auto alone = [](const std::string& reply) { return scriptOf({{"/a.npy", reply}}); };
    return {alone(partialReply()),
            alone(httpReply("200 OK", fmt::format("Content-Length: {}\r\n", file.size()), file)),
            alone(httpReply("200 OK", "Content-Encoding: gzip,\r\n identity\r\n", marked(Seal::Gzip, file))),
            alone(httpReply("200 OK", "Transfer-Encoding: chunked\r\n",
                            fmt::format("{:x}\r\n{}\r\n0\r\nTrailer: 1\r\n\r\n", file.size(), file))),
            scriptOf({{"/a.npy", httpReply("302 Found", "Location: /b?c=%2F\r\n")}, {"/b", partialReply()}}),
            alone(httpReply("200 OK", "Content-Type: text/html\r\n", "<!doctype html><p>Log in")),
            alone(httpReply("429 Slow", "RateLimit: \"api\";r=0;t=5\r\n")),
            alone(httpReply("503 Busy", "Retry-After: Tue, 02 Jan 2024 03:04:05 GMT\r\n"
                                        "Date: Tue, 02 Jan 2024 03:04:00 GMT\r\n"))};
}

int64_t runHub(std::string_view input) {
    return arraysServedBy(input, [](Job& job) {
        const auto client = std::make_shared<http::Client>(withoutRetries);
        return openFolderOf(cloud::hubVolume({"models", "me/model"}, client, job), job);
    });
}

Seeds hubSeeds() {
    const std::string entries = fmt::format(
        R"([{{"type": "directory", "path": "d"}}, {{"type": "file", "path": "d/a.npy", "size": {}, "oid": "1f"}}])",
        servedArray().size());
    const auto repository = [&](std::string_view gated, const std::string& firstPage) {
        return scriptOf(
            {{"/revision/", httpReply("200 OK", "", fmt::format(R"({{"sha": "0a", "gated": {}}})", gated))},
             {"auth-check", httpReply("200 OK", "")},
             {"cursor=2", httpReply("200 OK", "", entries)},
             {"/tree/", firstPage},
             {"a.npy", partialReply()}});
    };
    return {repository("false", httpReply("200 OK", "", entries)),
            repository("\"auto\"", httpReply("200 OK", "Link: <?cursor=2>; rel=\"next\"\r\n", "[]")),
            repository("null", httpReply("401 No", "X-Error-Code: GatedRepo\r\nX-Error-Message: Ask\r\n"))};
}

int64_t runBucket(std::string_view input) {
    return arraysServedBy(input, [](Job& job) {
        const cloud::BucketSettings settings{.endpoint = QUrl(playedOrigin), .region = "here"};
        const auto bucket = std::make_shared<const cloud::Bucket>(settings, "data");
        return openFolderOf(bucket->volume(std::make_shared<http::Client>(withoutRetries)), job);
    });
}

Seeds bucketSeeds() {
    const auto page = [](const std::string& members) {
        return httpReply("200 OK", "",
                         "<?xml version=\"1.0\"?><ListBucketResult>" + members + "</ListBucketResult>");
    };
    const std::string last = page(
        fmt::format("<IsTruncated>false</IsTruncated><EncodingType>url</EncodingType><Contents><Key>d%2Fa.npy"
                    "</Key><Size>{}</Size><ETag>&quot;e&quot;</ETag></Contents>",
                    servedArray().size()));
    const std::string first =
        page("<IsTruncated>true</IsTruncated><NextContinuationToken>2</NextContinuationToken>"
             "<CommonPrefixes><Prefix>d/</Prefix></CommonPrefixes>");
    return {scriptOf({{"list-type", last}, {"a.npy", partialReply()}}),
            scriptOf({{"continuation-token", last}, {"list-type", first}, {"a.npy", partialReply()}}),
            scriptOf({{"list-type",
                       httpReply("400 Bad", "",
                                 "<Error><Code>PermanentRedirect</Code><Region>there</Region></Error>")}})};
}

int64_t runAwsConfig(std::string_view input) {
    test::writeFile(isolateSettings(), input);
    const auto read = [] {
        const cloud::Bucket bucket(cloud::BucketSettings::ofS3(), "data");
        for (const auto& [name, value] : bucket.headersFor(cloud::BucketSettings::ofS3().urlOf("data")))
            require(value.find_first_of("\r\n") == std::string::npos, "a header would end early");
    };
    return succeeds(read) ? 1 : 0;
}

Seeds awsConfigSeeds() {
    return {"[default]\r\nregion = eu-west-1\r\naws_access_key_id: A\r\naws_secret_access_key=b\r\n"
            "aws_session_token = c\r\n",
            "# A note\n[profile \"default\"]\nservices = own\ns3 =\n  addressing_style = virtual\n"
            "[services own]\ns3 =\n  endpoint_url = http://store.invalid:9000/base/\n",
            "[default]\nrole_arn = r\nsso_role_name = s\ncredential_process = p\n"};
}

int64_t runAddress(std::string_view input) {
    const std::string text(input);
    const Location location(text);
    location.stored();
    Location::ofUrl(text);
    const auto sshAddress = [&] {
        const ssh::Destination to = ssh::Address::of(location).destination;
        for (const std::string& word : {to.user, to.host})
            require(!word.starts_with('-') && word.find_first_of(" \n'\"`$;%") == std::string::npos,
                    "ssh would read something into a name");
    };
    const std::string& scheme = location.scheme();
    if (scheme == "ssh")
        return succeeds(sshAddress);
    if (scheme == "s3" || scheme == "gs")
        return succeeds([&] { cloud::BucketAddress::parse(text); });
    if (scheme == "hf")
        return succeeds([&] { cloud::HubAddress::parse(text); });
    if (scheme.starts_with("http"))
        return succeeds([&] { cloud::HubAddress::ofPage(text); });
    return succeeds([&] { vineyard::Address::parse(text).location(); });
}

Seeds addressSeeds() {
    return {"ssh://me@host.invalid:22/~/a b.npy",
            "ssh://me:secret@[::1]/a",
            "s3://bucket/a#b.zarr/",
            "gs://key:secret@bucket/a?b",
            "hf://datasets/me/set@refs/convert/parquet/train",
            "https://hf.co/spaces/me/app/blob/v%2F1/a.npy",
            "http://me:secret@host.invalid:80/{0..9}.tar?sig=1#x",
            "file://localhost/a%20b",
            "vineyard:///run/v.sock",
            "vineyard://[::1]:9600"};
}

} // namespace tg::fuzz
