#include "core/io/http/connection.h"

#include "core/base/limits.h"
#include "core/io/http/proxy.h"
#include "core/os/shared_library.h"
#include "core/text/text.h"

#include <QFile>
#include <QRegularExpression>
#include <curl/curl.h>

#include <array>

namespace tg::http {
namespace {

inline constinit os::SharedLibrary libcurl(TENSORGLASS_LIBCURL, "opening a URL");
TENSORGLASS_LAZY_FUNCTION(libcurl, curl_easy_cleanup);
TENSORGLASS_LAZY_FUNCTION(libcurl, curl_easy_getinfo);
TENSORGLASS_LAZY_FUNCTION(libcurl, curl_easy_init);
TENSORGLASS_LAZY_FUNCTION(libcurl, curl_easy_pause);
TENSORGLASS_LAZY_FUNCTION(libcurl, curl_easy_setopt);
TENSORGLASS_LAZY_FUNCTION(libcurl, curl_easy_strerror);
TENSORGLASS_LAZY_FUNCTION(libcurl, curl_global_init);
TENSORGLASS_LAZY_FUNCTION(libcurl, curl_multi_add_handle);
TENSORGLASS_LAZY_FUNCTION(libcurl, curl_multi_cleanup);
TENSORGLASS_LAZY_FUNCTION(libcurl, curl_multi_info_read);
TENSORGLASS_LAZY_FUNCTION(libcurl, curl_multi_init);
TENSORGLASS_LAZY_FUNCTION(libcurl, curl_multi_perform);
TENSORGLASS_LAZY_FUNCTION(libcurl, curl_multi_poll);
TENSORGLASS_LAZY_FUNCTION(libcurl, curl_multi_remove_handle);
TENSORGLASS_LAZY_FUNCTION(libcurl, curl_multi_strerror);
TENSORGLASS_LAZY_FUNCTION(libcurl, curl_slist_append);
TENSORGLASS_LAZY_FUNCTION(libcurl, curl_slist_free_all);

constexpr int64_t mostHeaderBytes = 256 * KiB;
/// The wheel's libcurl is Debian's, and looks in a folder that Fedora and its kin do not fill.
constexpr const char* redHatCertificates = "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem";
constexpr long receiveBufferBytes = 256 * KiB;

void initialiseCurl() {
    // Qt does not join its pools' threads, so one may still be freeing its OpenSSL state when the program
    // ends. OpenSSL's own clean-up would then free the same state under it.
    constexpr uint64_t noAtExit = 0x80000; // OPENSSL_INIT_NO_ATEXIT
    using InitCrypto = int (*)(uint64_t, const void*);
    if (const auto initCrypto = reinterpret_cast<InitCrypto>(libcurl.find("OPENSSL_init_crypto")))
        initCrypto(noAtExit, nullptr);
    if (const CURLcode code = curl_global_init(CURL_GLOBAL_DEFAULT); code != CURLE_OK)
        fail(ErrorKind::Io, "libcurl cannot start: {}", curl_easy_strerror(code));
}

void requireCurl(CURLMcode code) {
    if (code == CURLM_OUT_OF_MEMORY)
        throw std::bad_alloc();
    if (code != CURLM_OK)
        fail(ErrorKind::Io, "libcurl has failed: {}", curl_multi_strerror(code));
}

} // namespace

struct Connection::State {
    template <typename Value> void set(CURLoption option, Value value) {
        const CURLcode code = curl_easy_setopt(easy.get(), option, value);
        if (code == CURLE_OUT_OF_MEMORY)
            throw std::bad_alloc();
        if (code != CURLE_OK)
            throw PermanentError(
                fmt::format("libcurl cannot make the request: {}", curl_easy_strerror(code)));
    }

    template <typename Value> Value get(CURLINFO info) const {
        Value value{};
        curl_easy_getinfo(easy.get(), info, &value);
        return value;
    }

    template <void (State::*take)(std::string_view)>
    static size_t callback(char* data, size_t, size_t size, void* self) {
        auto& state = *static_cast<State*>(self);
        try {
            (state.*take)({data, size});
            return size;
        } catch (...) { // It must not unwind through C.
            state.response.failure = std::current_exception();
            return CURL_WRITEFUNC_ERROR;
        }
    }

    /// From a fast server, libcurl would bring megabytes along with the headers, before their reader has said
    /// where they go.
    static size_t bodyCallback(char* data, size_t one, size_t size, void* self) {
        auto& state = *static_cast<State*>(self);
        if (std::exchange(state.isBodyNew, false) &&
            state.get<curl_off_t>(CURLINFO_CONTENT_LENGTH_DOWNLOAD_T) > 2 * receiveBufferBytes) {
            state.isPaused = true;
            return CURL_WRITEFUNC_PAUSE;
        }
        return callback<&State::takeBody>(data, one, size, self);
    }

    void takeHeaderLine(std::string_view line) {
        if (response.status != 0) // Trailers after a chunked body.
            return;
        if ((headerBytes += std::ssize(line)) > mostHeaderBytes)
            throw PermanentError(fmt::format("the server sends more headers than the limit of {}",
                                             formatBytes(mostHeaderBytes)));
        const QByteArray text = QByteArray(line.data(), std::ssize(line)).trimmed();
        if (line.starts_with("HTTP/")) {
            response.phrase = QString::fromLatin1(text).section(u' ', 2).toStdString();
            response.headers.clear();
            lastHeader.clear();
        } else if (line.starts_with('\r') || line.starts_with('\n')) {
            if (const long status = get<long>(CURLINFO_RESPONSE_CODE); status >= 200)
                response.status = static_cast<int>(status);
        } else if (line.starts_with(' ') || line.starts_with('\t')) { // The last value goes on.
            response.headers[lastHeader] += ' ' + text.toStdString();
        } else if (const qsizetype colon = text.indexOf(':'); colon > 0) {
            lastHeader = text.first(colon).trimmed().toLower().toStdString();
            std::string& value = response.headers[lastHeader];
            value += (value.empty() ? "" : ", ") + text.sliced(colon + 1).trimmed().toStdString();
        }
    }

    void takeBody(std::string_view part) {
        if (response.status == 0)
            throw PermanentError("the server switches to another protocol than HTTP");
        const size_t direct = std::min(part.size(), response.target.size());
        std::copy_n(reinterpret_cast<const uint8_t*>(part.data()), direct, response.target.data());
        response.target = response.target.subspan(direct);
        response.body += part.substr(direct);
        bodyBytes += part.size();
    }

    /// Handles what the socket has at hand, and says whether that added to the response.
    bool perform() {
        const size_t earlierBytes = bodyBytes;
        const int status = response.status;
        int count = 0;
        requireCurl(curl_multi_perform(multi.get(), &count));
        // As libcurl reads it, since that decides where the body ends.
        if (status == 0 && response.status != 0) {
            if (const auto length = get<curl_off_t>(CURLINFO_CONTENT_LENGTH_DOWNLOAD_T); length >= 0)
                response.contentLength = length;
        }
        if (const CURLMsg* done = curl_multi_info_read(multi.get(), &count)) {
            response.hasEnded = true;
            if (done->data.result != CURLE_OK && !response.failure)
                response.failure = failureFor(done->data.result);
        }
        return response.hasEnded || response.status != status || bodyBytes != earlierBytes;
    }

    std::exception_ptr failureFor(CURLcode code) const {
        if (code == CURLE_OUT_OF_MEMORY)
            return std::make_exception_ptr(std::bad_alloc());
        // The details of a fault in a proxy's URL would quote its password.
        const bool hasDetails = details.front() != '\0' && code != CURLE_COULDNT_RESOLVE_PROXY;
        const std::string reason = printable(hasDetails ? details.data() : curl_easy_strerror(code));
        if (code == CURLE_PEER_FAILED_VERIFICATION) {
            // OpenSSL's verdicts on the chain count from 2. The host's name is checked apart from those.
            const bool isChainFaulty = get<long>(CURLINFO_SSL_VERIFYRESULT) > 1;
            return std::make_exception_ptr(PermanentError(
                fmt::format("the TLS certificate of {} is not trusted ({})", inQuotes(host),
                            isChainFaulty ? reason : "the host name did not match any that it is for")));
        }
        if (code == CURLE_PARTIAL_FILE && response.contentLength)
            return std::make_exception_ptr(TransientError(
                fmt::format("the connection closed after {} of {} bytes",
                            get<curl_off_t>(CURLINFO_SIZE_DOWNLOAD_T), *response.contentLength)));
        if (code == CURLE_UNSUPPORTED_PROTOCOL || code == CURLE_URL_MALFORMAT ||
            code == CURLE_SSL_CACERT_BADFILE)
            return std::make_exception_ptr(PermanentError("the connection failed: " + reason));
        return std::make_exception_ptr(TransientError("the connection failed: " + reason));
    }

    Response response;
    std::string host;
    std::string lastHeader;
    int64_t headerBytes = 0;
    size_t bodyBytes = 0;
    bool isBodyNew = true;
    bool isPaused = false;
    std::array<char, CURL_ERROR_SIZE> details{};
    std::unique_ptr<curl_slist, decltype(&::curl_slist_free_all)> requestHeaders{nullptr,
                                                                                 curl_slist_free_all};
    /// It holds the open sockets, and lets a transfer be driven in short steps.
    std::unique_ptr<CURLM, decltype(&::curl_multi_cleanup)> multi{curl_multi_init(), curl_multi_cleanup};
    std::unique_ptr<CURL, decltype(&::curl_easy_cleanup)> easy{curl_easy_init(), curl_easy_cleanup};
};

Connection::Connection() {
    [[maybe_unused]] static const bool isInitialised = (initialiseCurl(), true);
    m_state = std::make_unique<State>();
    State& state = *m_state;
    if (!state.multi || !state.easy)
        throw std::bad_alloc();
    state.set(CURLOPT_PROTOCOLS_STR, "http,https");
    // Several connections carry more than the one that HTTP/2 would share.
    state.set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
    state.set(CURLOPT_USERAGENT, "Tensorglass/" TENSORGLASS_VERSION);
    state.set(CURLOPT_PATH_AS_IS, 1L);
    state.set(CURLOPT_BUFFERSIZE, receiveBufferBytes);
    state.set(CURLOPT_NOSIGNAL, 1L);
    state.set(CURLOPT_QUICK_EXIT, 1L); // Otherwise hanging up would wait for a slow name server.
    state.set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    state.set(CURLOPT_ERRORBUFFER, state.details.data());
    state.set(CURLOPT_HEADERFUNCTION, &State::callback<&State::takeHeaderLine>);
    state.set(CURLOPT_HEADERDATA, &state);
    state.set(CURLOPT_WRITEFUNCTION, &State::bodyCallback);
    state.set(CURLOPT_WRITEDATA, &state);
    // The system's folder of certificates is read as needed, while each connection would parse all of
    // the bundle that repeats them.
    if (const QByteArray file = qgetenv("SSL_CERT_FILE"); !file.isEmpty())
        state.set(CURLOPT_CAINFO, file.constData());
    else if (QFile::exists(QString::fromLatin1(redHatCertificates)))
        state.set(CURLOPT_CAINFO, redHatCertificates);
    else if (state.get<char*>(CURLINFO_CAPATH))
        state.set(CURLOPT_CAINFO, static_cast<const char*>(nullptr));
}

Connection::~Connection() = default;

void Connection::start(const QUrl& url, const Headers& headers) {
    State& state = *m_state;
    state.host = url.host().toStdString();
    state.headerBytes = 0;
    state.isBodyNew = true;
    state.isPaused = false;
    state.requestHeaders.reset();
    Headers all = headers;
    all.emplace("accept-encoding", "identity"); // A content coding would shift the offsets of ranges.
    for (const auto& [name, value] : all) {
        curl_slist* list = curl_slist_append(state.requestHeaders.get(), (name + ": " + value).c_str());
        if (!list)
            throw std::bad_alloc();
        if (!state.requestHeaders)
            state.requestHeaders.reset(list);
    }
    state.set(CURLOPT_HTTPHEADER, state.requestHeaders.get());
    state.set(CURLOPT_URL, url.toEncoded().constData());
    const std::optional<std::string> proxy = proxyFor(url);
    state.set(CURLOPT_PROXY, proxy ? proxy->c_str() : nullptr);
    requireCurl(curl_multi_add_handle(state.multi.get(), state.easy.get()));
}

void Connection::receive(std::chrono::milliseconds timeout) {
    State& state = *m_state;
    if (std::exchange(state.isPaused, false)) {
        // This delivers what was held back.
        if (const CURLcode code = curl_easy_pause(state.easy.get(), CURLPAUSE_CONT); code != CURLE_OK) {
            state.response.hasEnded = true;
            state.response.failure = state.response.failure ? state.response.failure : state.failureFor(code);
        }
        return;
    }
    if (!state.perform()) {
        requireCurl(
            curl_multi_poll(state.multi.get(), nullptr, 0, static_cast<int>(timeout.count()), nullptr));
        state.perform();
    }
    // TLS delivers 16 KiB at a step, and larger parts cost their readers less.
    while (!state.response.hasEnded && std::ssize(state.response.body) < receiveBufferBytes &&
           state.perform()) {
    }
}

Response& Connection::response() {
    return m_state->response;
}

void Connection::finish() {
    curl_multi_remove_handle(m_state->multi.get(), m_state->easy.get());
    m_state->response = {};
}

} // namespace tg::http
