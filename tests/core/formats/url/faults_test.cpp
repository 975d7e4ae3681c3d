#include "core/io/http/fields.h"
#include "core/io/http/remote_file.h"
#include "tests/core/formats/url/served.h"
#include "tests/support/cli.h"
#include "tests/support/files.h"
#include "tests/support/mirror_faults.h"

#include <QProcess>
#include <QSslKey>
#include <QSslServer>
#include <QThread>

#include <filesystem>

namespace tg::test {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view zarray = R"({"zarr_format": 2, "shape": [24], "chunks": [8], "dtype": "|u1",
    "compressor": null, "filters": null, "fill_value": 0, "order": "C"})";

class UrlFaults : public Served {
protected:
    /// The file, but `fault` while `isFaulty`.
    Mirror::Answer sometimes(MirrorReply fault) {
        return [this, fault = std::move(fault)](const MirrorRequest&, size_t) {
            return isFaulty ? fault : MirrorReply{file};
        };
    }

    /// The fault is named when it meets a read and when it meets the opening, and leaves no trace.
    void expectNamedAndSurvived(const MirrorReply& fault, const std::string& later, const std::string& first,
                                std::chrono::milliseconds stall = 60s) {
        SCOPED_TRACE(later);
        isFaulty = false;
        options.retry.stall = stall;
        options.retry.rounds = 2;
        const Mirror mirror(sometimes(fault));
        const ArrayPtr array = persistently([&] { return arrayAt(mirror); });
        isFaulty = true;
        EXPECT_THAT(errorOf([&] { misreadOfRow(*array, 2); }), isError(ErrorKind::Io, later));
        EXPECT_THAT(errorOf([&] { arrayAt(mirror); }), isError(ErrorKind::Io, first));
        isFaulty = false;
        EXPECT_EQ(persistently([&] { return misreadOfRow(*array, 2); }), "");
    }

    /// On a busy machine, a sound server may outlast a short patience.
    template <typename Work> static std::invoke_result_t<Work> persistently(const Work& work) {
        for (int tries = 0; tries < 100; ++tries) {
            if (auto result = capture(work))
                return *result;
            else if (result.error().message().find("sent nothing") == std::string::npos)
                break;
        }
        return work();
    }

    /// Serves the Zarr array of `zarray`, without its second chunk.
    Mirror::Answer smallStore() const {
        scratch.write("a/.zarray", zarray);
        scratch.write("a/0", "<html>ab");
        scratch.write("a/2", "12345678");
        return [files = servingFolder(scratch.path())](const MirrorRequest& request, size_t earlier) {
            MirrorReply reply = files(request, earlier);
            reply.headers = "Content-Type: application/octet-stream\r\n";
            return reply;
        };
    }
    std::string valueAt(const Array& array, int64_t index) {
        return readBox(array, boxAt({index}), job).textAt(0);
    }

    std::atomic<bool> isFaulty = false;
    Scratch scratch;
};

TEST_F(UrlFaults, AServerThatStalls) {
    const std::string words = "sent nothing for 0.1 s";
    expectNamedAndSurvived({.status = noAnswer, .stalls = true}, words, words, 100ms);
    expectNamedAndSurvived({.body = file, .honoursRange = false, .breaksAfter = 5000, .stalls = true}, words,
                           words, 100ms);
}

TEST_F(UrlFaults, AServerThatDrops) {
    expectNamedAndSurvived({.status = noAnswer}, "the connection failed", "the connection failed");
    expectNamedAndSurvived({.body = file, .honoursRange = false, .breaksAfter = 5000}, "the connection",
                           "the connection");
    const Mirror chunked(
        always({.body = file, .headers = inChunks, .honoursRange = false, .breaksAfter = 5000}));
    EXPECT_THAT(errorOf([&] { arrayAt(chunked); }), isError(ErrorKind::Io, "the connection"));
}

TEST_F(UrlFaults, ACaptivePortal) {
    MirrorReply page = loginPage(MiB / 2);
    expectNamedAndSurvived(page, "now answers with a web page", "answers with a web page");
    page.honoursRange = true;
    expectNamedAndSurvived(page, "now answers with a web page", "answers with a web page");
    // Neither a label nor a length tells that this is not the file.
    expectNamedAndSurvived({"<html>" + page.body, 200, inChunks, false},
                           "nothing shows that it sends the same file", "answers with a web page");
    expectNamedAndSurvived({.status = 511}, "log in with a browser", "log in with a browser");

    const Mirror portal(always(loginPage()));
    expectNamedAndSurvived({"", 302, "Location: " + portal.url() + "/login\r\n"}, "web page", "web page");
}

TEST_F(UrlFaults, AnErrorPageIsNeverJoinedToABrokenAnswer) {
    const std::string page(128 * KiB, 'x');
    const std::vector<std::vector<MirrorReply>> scripts{
        {{.body = file, .breaksAfter = 1000}, {page, 503}},
        {{.body = file, .breaksAfter = 0}, {page, 503}},
        {{.body = page, .status = 503, .breaksAfter = 1000}},
    };
    for (const auto& script : scripts) {
        const Mirror mirror([&](const MirrorRequest&, size_t earlier) {
            return earlier >= 1 && earlier <= script.size() ? script[earlier - 1] : MirrorReply{file};
        });
        EXPECT_EQ(misreadOfRow(*arrayAt(mirror), 4), "");
    }
}

TEST_F(UrlFaults, AnInterimAnswerIsPassedOver) {
    const Mirror mirror([](const MirrorRequest&, size_t earlier) {
        return earlier == 0 ? MirrorReply{"HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\na", 103, "ETag: x\r\n"}
                            : MirrorReply{"b"};
    });
    http::Client client(options.retry);
    for (const char* body : {"a", "b"}) {
        http::Reply reply(client, QUrl(QString::fromStdString(mirror.url())), {}, job);
        EXPECT_EQ(reply.status(), 200);
        EXPECT_EQ(reply.header("etag"), "");
        EXPECT_EQ(reply.beginning(2), body);
    }
    EXPECT_EQ(mirror.connections(), 1);
}

TEST_F(UrlFaults, HeadersAreJoinedAndHaveALimit) {
    http::Client client(options.retry);
    const auto noteIn = [&](const std::string& headers) {
        const Mirror mirror(always({"x", 200, headers}));
        return http::Reply(client, QUrl(QString::fromStdString(mirror.url())), {}, job).header("note");
    };
    EXPECT_EQ(noteIn("Note: a\r\nNOTE:b \r\n\tc\r\n"), "a, b c");
    std::string many;
    while (std::ssize(many) < MiB)
        many += "Note: " + std::string(1000, 'x') + "\r\n";
    EXPECT_THAT(errorOf([&] { noteIn(many); }), isError(ErrorKind::Io, "more headers than the limit"));
}

TEST_F(UrlFaults, TheClientSpeaksOnlyHttp) {
    http::Client client(options.retry);
    const QUrl local = QUrl::fromLocalFile(QString::fromStdString(scratch.write("a.npy", file)));
    EXPECT_THAT(errorOf([&] { http::Reply(client, local, {}, job); }),
                isError(ErrorKind::Io, "not supported"));
}

TEST_F(UrlFaults, AStoreThatIsDeletedDoesNotReadAsItsFillValue) {
    const Mirror mirror(smallStore());
    const ArrayPtr array = open(mirror.url() + "/a")->onlyArray(job);
    EXPECT_EQ(valueAt(*array, 0), "60");
    EXPECT_EQ(valueAt(*array, 8), "0");
    std::filesystem::remove_all(scratch.path("a"));
    EXPECT_THAT(errorOf([&] { valueAt(*array, 16); }), isError(ErrorKind::Changed, "deleted on the server"));
}

TEST_F(UrlFaults, ADocumentHasALimitHoweverItIsSent) {
    const std::string text(5000, 'x');
    for (const MirrorReply& reply :
         {MirrorReply{text}, MirrorReply{text, 200, inChunks},
          MirrorReply{gzipped(text), 200, "Content-Encoding: aws-chunked, GZIP\r\n"}}) {
        const Mirror mirror(always(reply));
        const StorePtr store = http::urlStore(std::make_shared<http::Client>(options.retry),
                                              QUrl(QString::fromStdString(mirror.url() + "/")), KiB);
        EXPECT_EQ(store->readWhole("a", 5000, job)->text(), text);
        EXPECT_THAT(errorOf([&] { store->readWhole("a", 4999, job); }),
                    isError(ErrorKind::OverLimit, "limit"));
    }
}

TEST_F(UrlFaults, RemoteMetadataKeepsToTheLimits) {
    const auto refusalOf = [&](const MirrorReply& reply) {
        const Mirror mirror([&](const MirrorRequest& request, size_t) {
            return request.target == "/a/.zarray" ? reply : MirrorReply{.status = 404};
        });
        return errorOf([&] { valueAt(*open(mirror.url() + "/a")->onlyArray(job), 0); });
    };
    // Whole members of 1 MiB, so that the test itself never holds the document.
    std::string members;
    const std::string member = gzipped(std::string(MiB, ' '));
    for (int i = 0; i < 256; ++i)
        members += member;
    EXPECT_THAT(refusalOf({members + gzipped(" "), 200, "Content-Encoding: gzip\r\n"}).message(),
                HasSubstr("limit of 256"));
    const std::string deep = std::string(128, '[') + "1" + std::string(128, ']');
    EXPECT_THAT(refusalOf({replaced(std::string(zarray), "null", deep)}).message(),
                HasSubstr("limit of 128"));
}

TEST_F(UrlFaults, RetryAfterIsSecondsOrADate) {
    const std::string now = "Date: Sun, 06 Nov 1994 08:49:37 GMT\r\n";
    const std::vector<std::pair<std::string, int>> cases{{"7", 7},
                                                         {"99999999999", 30},
                                                         {"soon", 0},
                                                         {"Sun, 06 Nov 1994 08:49:49 GMT", 12},
                                                         {"Sun, 06 Nov 1994 08:00:00 GMT", 0}};
    http::Client client(options.retry);
    const Mirror mirror([&](const MirrorRequest&, size_t earlier) {
        return MirrorReply{"", 429, now + "Retry-After: " + cases.at(earlier).first + "\r\n"};
    });
    for (const auto& [text, seconds] : cases) {
        const http::Reply reply(client, QUrl(QString::fromStdString(mirror.url())), {}, job);
        EXPECT_EQ(http::retryAfterOf(reply).count(), seconds) << text;
    }
}

TEST_F(UrlFaults, WhatAServerSaysStaysText) {
    const Mirror mirror(always({"x", 206, "Content-Range: \x1b[2Jgone\r\n"}));
    EXPECT_THAT(runCli({"ls", mirror.url() + "/a.npy"}).err,
                AllOf(HasSubstr("[2Jgone"), Not(HasSubstr("\x1b"))));
}

/// Speaks TLS on loopback, with a new certificate for `address`, and passes all on to a Mirror.
class TlsFront {
public:
    TlsFront(const Mirror& mirror, const QString& address) {
        const QString pem = QString::fromStdString(m_scratch.path("both.pem"));
        QProcess openssl;
        openssl.start("openssl", {"req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                                  "-nodes", "-subj", "/CN=test " + address, "-addext",
                                  "subjectAltName=IP:" + address, "-keyout", pem, "-out", pem});
        if (!openssl.waitForFinished() || openssl.exitCode() != 0)
            throw std::runtime_error("openssl made no certificate");
        const QByteArray both = QByteArray::fromStdString(readFile(pem.toStdString()));
        m_own.setLocalCertificate(QSslCertificate(both));
        m_own.setPrivateKey(QSslKey(both, QSsl::Ec));
        m_own.setPeerVerifyMode(QSslSocket::VerifyNone);

        auto* server = new QSslServer;
        server->setSslConfiguration(m_own);
        server->listen(QHostAddress::LocalHost);
        m_port = server->serverPort();
        QObject::connect(server, &QTcpServer::pendingConnectionAvailable, server,
                         [server, port = mirror.port()] { relay(server->nextPendingConnection(), port); });
        server->moveToThread(&m_thread);
        QObject::connect(&m_thread, &QThread::finished, server, &QObject::deleteLater);
        m_thread.start();
    }
    ~TlsFront() {
        qputenv("SSL_CERT_FILE", m_usuallyTrusted);
        m_thread.quit();
        m_thread.wait();
    }

    std::string url() const { return fmt::format("https://127.0.0.1:{}/a.npy", m_port); }
    void trust() const { qputenv("SSL_CERT_FILE", m_scratch.path("both.pem").c_str()); }

private:
    static void relay(QTcpSocket* outer, int port) {
        auto* inner = new QTcpSocket(outer);
        inner->connectToHost(QHostAddress::LocalHost, port);
        QObject::connect(outer, &QIODevice::readyRead, inner, [=] { inner->write(outer->readAll()); });
        QObject::connect(inner, &QIODevice::readyRead, outer, [=] { outer->write(inner->readAll()); });
        inner->write(outer->readAll());
    }

    Scratch m_scratch;
    const QByteArray m_usuallyTrusted = qgetenv("SSL_CERT_FILE");
    QSslConfiguration m_own = QSslConfiguration::defaultConfiguration();
    QThread m_thread;
    int m_port = 0;
};

using Https = Served;

TEST_F(Https, ReadsOnlyFromATrustedServer) {
    const Mirror mirror(always({file}));
    const TlsFront front(mirror, "127.0.0.1");
    const CliResult refused = runCli({"ls", front.url()});
    EXPECT_EQ(refused.status, 2) << refused.err;
    EXPECT_THAT(refused.err, AllOf(HasSubstr("certificate of '127.0.0.1' is not trusted"),
                                   HasSubstr("self-signed"), testing::MatchesRegex("[^\n]+\n")));
    EXPECT_EQ(mirror.requests().size(), 0U);

    front.trust();
    EXPECT_EQ(misreadOfRow(*open(front.url())->onlyArray(job), 8), "");
}

TEST_F(Https, RefusesTheCertificateOfAnotherHost) {
    const Mirror mirror(always({file}));
    const TlsFront front(mirror, "127.0.0.2");
    front.trust();
    EXPECT_THAT(errorOf([&] { open(front.url()); }), isError(ErrorKind::Io, "host name did not match"));
    EXPECT_EQ(mirror.requests().size(), 0U);
}

TEST_F(Https, IsNeverLeftForHttp) {
    const Mirror plain(always({file}));
    const Mirror mirror(always({"", 302, "Location: " + plain.url() + "/a.npy\r\n"}));
    const TlsFront front(mirror, "127.0.0.1");
    front.trust();
    EXPECT_THAT(errorOf([&] { open(front.url()); }),
                isError(ErrorKind::Io, "from https to unencrypted http"));
    EXPECT_EQ(plain.connections(), 0);
}

} // namespace
} // namespace tg::test
