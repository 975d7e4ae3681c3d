#include "core/io/http/credentials.h"
#include "tests/core/formats/url/served.h"
#include "tests/support/cli.h"
#include "tests/support/files.h"

#include <QUrl>

namespace tg::test {
namespace {

using testing::Each;
using testing::Field;
using testing::HasSubstr;
using testing::Not;

class UrlAccess : public Served {
protected:
    void SetUp() override { TearDown(); }
    void TearDown() override {
        for (const char* variable : {"HF_TOKEN", "TENSORGLASS_TOKEN", "TENSORGLASS_TOKEN_HOST"})
            qunsetenv(variable);
    }

    static void setToken(const std::string& hosts) {
        qputenv("TENSORGLASS_TOKEN", "s3cret\n");
        qputenv("TENSORGLASS_TOKEN_HOST", hosts.c_str());
    }
    static MirrorReply redirectTo(const std::string& url) {
        return {"Moved", 302, "Location: " + url + "\r\n"};
    }
    static auto allCarry(const std::string& header) {
        return Each(Field(&MirrorRequest::authorization, header));
    }
};

// No request is made here: the names only have to be compared.
TEST_F(UrlAccess, ATokenIsForItsOriginAlone) {
    const auto headerFor = [](const char* url) { return http::authorizationFor(QUrl(url)); };
    qputenv("HF_TOKEN", "hf_x");
    setToken("");
    EXPECT_EQ(headerFor("https://a.example/x"), "");
    setToken("A.example, http://b.example:8000");
    for (const char* url : {"https://a.example/x", "https://a.example:443/", "http://b.example:8000/x"})
        EXPECT_EQ(headerFor(url), "Bearer s3cret") << url;
    EXPECT_EQ(headerFor("https://huggingface.co/x"), "Bearer hf_x");
    for (const char* url : {"http://a.example/", "https://a.example:444/", "https://sub.a.example/",
                            "http://b.example/", "http://huggingface.co/", "https://cdn.huggingface.co/",
                            "https://huggingface.co.example/", "https://c.example/huggingface.co"})
        EXPECT_EQ(headerFor(url), "") << url;

    qputenv("HF_TOKEN", "hf_x\r\nCookie: y");
    const Error error = errorOf([&] { headerFor("https://huggingface.co/x"); });
    EXPECT_THAT(error, isError(ErrorKind::Usage, "HF_TOKEN must hold only the token"));
}

TEST_F(UrlAccess, ATokenDoesNotFollowARedirectToAnotherOrigin) {
    const Mirror storage(always({file}));
    const Mirror front([&](const MirrorRequest& request, size_t) {
        return redirectTo(request.target == "/a.npy" ? "moved" : storage.url() + "/blob");
    });
    setToken(front.url() + "," + storage.url());
    EXPECT_EQ(misreadOfRow(*arrayAt(front), 8), "");
    EXPECT_EQ(front.requests().size(), 2U);
    EXPECT_THAT(front.requests(), allCarry("Bearer s3cret"));
    EXPECT_EQ(storage.requests().size(), 2U);
    EXPECT_THAT(storage.requests(), allCarry(""));
}

TEST_F(UrlAccess, AnExpiredSignatureIsRenewed) {
    std::atomic<int> valid = 1;
    const auto signedPath = [&] { return fmt::format("/blob?sig=a%2Fb%2B{}", valid.load()); };
    const Mirror storage([&](const MirrorRequest& request, size_t) {
        return request.target == signedPath() ? MirrorReply{file} : MirrorReply{"Expired", 403};
    });
    const Mirror front(
        [&](const MirrorRequest&, size_t) { return redirectTo(storage.url() + signedPath()); });
    const ArrayPtr array = arrayAt(front);
    ++valid;
    EXPECT_EQ(misreadOfRow(*array, 8), "");
    EXPECT_EQ(misreadOfRow(*array, 12), "");
    EXPECT_EQ(front.requests().size(), 2U);
}

TEST_F(UrlAccess, AProxyIsUsedExceptForListedHostsAndLoopback) {
    const Mirror server(always({file}));
    const Mirror proxy(always({file}));
    const auto list = [&](const std::string& host, const std::string& exceptions) {
        return runCli({"ls", fmt::format("http://{}:{}/a.npy", host, server.port())},
                      {"http_proxy=" + replaced(proxy.url(), "//", "//me:s3cret@"), "no_proxy=" + exceptions,
                       "NO_PROXY="})
            .err;
    };
    // libcurl takes any name below localhost for loopback.
    EXPECT_EQ(list("data.localhost", ""), "");
    EXPECT_EQ(proxy.requests().size(), 1U);
    EXPECT_EQ(list("data.localhost", "data.localhost"), "");
    EXPECT_EQ(list("127.0.0.1", ""), "");
    EXPECT_EQ(proxy.requests().size(), 1U);
    EXPECT_EQ(server.requests().size(), 2U);
    EXPECT_THAT(proxy.requests(), allCarry(""));
}

TEST_F(UrlAccess, AllProxyIsUsedExceptForSubdomainsOfListedHosts) {
    const Mirror server(always({file}));
    const Mirror proxy(always({file}));
    const auto list = [&](const std::string& variable, const std::string& exceptions) {
        return runCli({"ls", fmt::format("http://a.data.localhost:{}/a.npy", server.port())},
                      {"http_proxy=", "all_proxy=", "ALL_PROXY=", variable + "=" + proxy.url(),
                       "no_proxy=" + exceptions, "NO_PROXY="})
            .err;
    };
    EXPECT_EQ(list("ALL_PROXY", "ta.localhost") + list("all_proxy", ""), "");
    EXPECT_EQ(proxy.requests().size(), 2U);
    EXPECT_EQ(list("ALL_PROXY", "data.localhost") + list("http_proxy", "other.localhost, .data.localhost"),
              "");
    EXPECT_EQ(proxy.requests().size(), 2U);
    EXPECT_EQ(server.requests().size(), 2U);
}

TEST_F(UrlAccess, AFileAddressIsAPath) {
    const Scratch scratch;
    scratch.write("a b#é/%.npy", file);
    for (const std::string start : {"file://", "FILE://localhost"})
        EXPECT_EQ(differenceBetween(readWhole(start + scratch.path("a%20b%23%C3%A9/%25.npy")), values), "");
    EXPECT_THAT(errorOf([&] { readWhole("file://elsewhere/a.npy"); }),
                isError(ErrorKind::Usage, "of this machine"));
}

TEST_F(UrlAccess, ErrorsHoldNoSecret) {
    const Mirror mirror(always({.status = 403}));
    const std::string host = fmt::format("127.0.0.1:{}", mirror.port());
    const CliResult withPassword = runCli({"ls", "http://me:s3cret@" + host + "/a.npy?sig=s3cret"});
    EXPECT_EQ(withPassword.status, 2);
    EXPECT_THAT(withPassword.err, HasSubstr("http://" + host + "/a.npy: the server answers HTTP 403"));
    EXPECT_THAT(mirror.requests(), allCarry("Basic bWU6czNjcmV0"));

    setToken(mirror.url());
    const CliResult withToken = runCli({"ls", mirror.url() + "/a.npy"});
    EXPECT_THAT(withToken.err, HasSubstr("did not accept the token in TENSORGLASS_TOKEN"));
    EXPECT_THAT(withPassword.err + withToken.err, Not(HasSubstr("s3cret")));
}

} // namespace
} // namespace tg::test
