#include "core/formats/support/python_file.h"

#include "core/formats/registry.h"
#include "core/formats/url/url.h"
#include "core/io/bytes/file_source.h"
#include "core/io/http/remote_file.h"
#include "core/io/stores/tar_store.h"
#include "core/io/stores/tar_walker.h"
#include "core/io/stores/unwrap.h"

#include <filesystem>

namespace tg {
namespace {

bool isUrl(const Location& location) {
    return schemeOf(location) != nullptr;
}

/// The location of `key` in the folder at `location`, or else beside the file there.
Location locationOf(const std::string& key, const Location& location, bool isFolder) {
    if (!isUrl(location)) {
        const std::filesystem::path path(location.withSecrets());
        return ((isFolder ? path : path.parent_path()) / key).string();
    }
    QUrl url(QString::fromStdString(location.withSecrets()));
    QString folder = url.adjusted(isFolder ? QUrl::None : QUrl::RemoveFilename).path(QUrl::FullyEncoded);
    folder += folder.endsWith(u'/') ? "" : "/";
    url.setPath(folder + QUrl::toPercentEncoding(QString::fromStdString(key), "/"), QUrl::TolerantMode);
    return url.toEncoded().toStdString();
}

} // namespace

PythonFile::PythonFile(const Location& location, const std::vector<std::string>& files, Job& job) {
    Location current = location;
    reach(current, job);
    for (const std::string& key : files) {
        const std::string head = m_bytes ? m_bytes->peek(0, KiB, job) : "";
        const bool isTar = looksLikeTar(head);
        if (!isTar && !looksLikeZip(head)) {
            reach(current = locationOf(key, current, !m_bytes), job);
            continue;
        }
        m_steps.push_back({isTar ? Step::TarMember : Step::Member, key});
        const StorePtr archive = isTar ? tarStore(m_bytes) : zipStore(m_bytes, job);
        m_bytes = archive->open(key, job).bytes;
        unpack(job);
    }
}

void PythonFile::reach(const Location& location, Job& job) {
    if (isUrl(location)) {
        const QUrl url(QString::fromStdString(location.withSecrets()));
        const UrlOptions options;
        const auto resource =
            std::make_shared<const http::Resource>(std::make_shared<http::Client>(options.retry), url);
        // A folder is refused in many ways.
        const auto file = attempt([&] { return http::openRemote(resource, options.blockBytes, job).bytes; });
        m_bytes = file ? *file : nullptr;
        m_steps = {
            {m_bytes && !m_bytes->hints().remote ? Step::UrlWithoutRanges : Step::Url,
             url.toEncoded(QUrl::RemoveUserInfo | QUrl::RemoveQuery | QUrl::RemoveFragment).toStdString()}};
    } else {
        const std::string& path = location.withSecrets();
        m_bytes = std::filesystem::is_directory(path) ? nullptr : openFile(path);
        m_steps = {{Step::Path, location.stored()}};
    }
    unpack(job);
}

void PythonFile::unpack(Job& job) {
    if (!m_bytes)
        return;
    const StoredFile plain = unwrapped({m_bytes, {}}, job);
    if (!plain.storage.codec.empty())
        m_steps.push_back({Step::Unpack, plain.storage.codec});
    m_bytes = plain.bytes;
}

std::optional<std::pair<std::string, std::string>> PythonFile::openZip(PythonScript& script) const {
    if (m_steps.back().kind != Step::Member)
        return std::nullopt;
    return std::pair(follow(script, m_steps.size() - 1, Need::Seeking), m_steps.back().text);
}

std::string PythonFile::follow(PythonScript& script, size_t steps, Need need) const {
    const auto& [kind, text] = m_steps[steps - 1];
    const auto assign = [&](const std::string& module, const std::string& opening) {
        script.import(module);
        script.add("file = " + opening);
    };
    if (kind == Step::Path || (kind == Step::Url && !m_bytes)) {
        script.add("path = " + pythonString(text));
        return "path";
    }
    if (kind == Step::Url && need == Need::Seeking) {
        assign("fsspec",
               fmt::format(R"(fsspec.filesystem("http", encoded=True).open({}))", pythonString(text)));
        return "file";
    }
    if (kind == Step::Member) {
        assign("zipfile", fmt::format("zipfile.ZipFile({}).open({})",
                                      follow(script, steps - 1, Need::Seeking), pythonString(text)));
    } else if (kind == Step::TarMember) {
        const std::string file = follow(script, steps - 1, Need::Seeking);
        script.import("posixpath");
        script.import("tarfile");
        script.add(fmt::format("tar = tarfile.open({}{}, ignore_zeros=True)",
                               file == "file" ? "fileobj=" : "", file));
        script.add(R"(members = {posixpath.normpath(member.name).lstrip("/"): member for member in tar})");
        script.add(fmt::format("file = tar.extractfile(members[{}])", pythonString(text)));
    } else if (kind == Step::Unpack && text == "zlib") {
        const std::string file = follow(script, steps - 1, Need::Stream);
        script.import("zlib");
        assign("io", fmt::format("io.BytesIO(zlib.decompress({}.read()))",
                                 file == "file" ? file : fmt::format(R"(open({}, "rb"))", file)));
    } else if (kind == Step::Unpack) {
        const std::string module = text == "xz"      ? "lzma"
                                   : text == "lz4"   ? "lz4.frame"
                                   : text == "bzip2" ? "bz2"
                                   : text == "zstd"  ? "zstandard"
                                                     : text;
        assign(module, fmt::format(R"({}.open({}, "rb"))", module, follow(script, steps - 1, Need::Stream)));
    } else {
        assign("urllib.request", fmt::format("urllib.request.urlopen({})", pythonString(text)));
    }
    // NumPy asks a member of a tar for a descriptor, which fails in a way that it does not expect.
    if (need == Need::Stream && kind != Step::TarMember)
        return "file";
    script.import("shutil");
    script.import("tempfile");
    script.add("copy = tempfile.NamedTemporaryFile()\nshutil.copyfileobj(file, copy)\ncopy.flush()");
    if (need != Need::Stream)
        return "copy.name";
    script.add(R"(file = open(copy.name, "rb"))");
    return "file";
}

} // namespace tg
