#include "core/formats/pickle/pickle_file.h"

#include "core/formats/distcp/metadata.h"
#include "core/formats/pickle/contents.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <QRegularExpression>

namespace tg::pickle {
namespace {

bool isNamedAsPickle(std::string_view name) {
    static const QRegularExpression ending(
        uR"(\.(pkl|pickle|pck|p|joblib|jl|sav)(\.(gz|z|bz2|xz|zst|lzma|lz4))?$)"_qs,
        QRegularExpression::CaseInsensitiveOption);
    return QString::fromUtf8(QByteArrayView(name)).contains(ending);
}

/// Protocols 0 and 1 have no signature, but Python numbers the first container or class as 0 or 1.
bool beginsAsOldPickle(std::string_view head) {
    static const QRegularExpression start(
        uR"(\A\(*(?:\([dl]|[}\]]|[ci][\w.]+\n\w+\n)(?:p[01]\n|q[\x00\x01]))"_qs);
    return head.find_first_of("(}]c") == 0 &&
           QString::fromLatin1(QByteArrayView(head.substr(0, 200))).contains(start);
}

/// A compressed file of joblib before 0.10, which states its size in hex.
bool isOldJoblib(std::string_view head) {
    return head.starts_with("ZF0x");
}

pytorch::Storages withoutStorages(const StoredFile& file, int depth) {
    const auto find = [](const pytorch::StorageReference&) -> ByteSourcePtr {
        fail(ErrorKind::Unsupported,
             "its storage lies outside the pickle; open the checkpoint that this is a part of");
    };
    return {.find = find, .storage = {file.storage.codec}, .depth = depth};
}

/// Values that lie in memory never reach a checksum. One that would take another pass over large arrays is
/// left to those.
void verifyIfRead(const Pickle& pickle, const ByteSource& file, Job& job) {
    if (!pickle.leavesBytesInFile() || file.hints().sequential)
        file.verify(job);
}

bool recognises(const Input& input, Job& job) {
    if (!input.file.bytes || distcp::looksLikeMetadata(input.head))
        return false;
    return looksLikePickle(input.head, input.key, job) || isOldJoblib(input.head);
}

SourcePtr open(const Input& input, Job& job) {
    if (isOldJoblib(input.head))
        fail(ErrorKind::Unsupported, "the compressed format of joblib before 0.10 is not supported");
    return listedSource(listDumps(input.file, input.depth, job));
}

} // namespace

bool looksLikePickle(std::string_view head, std::string_view name, Job& job) {
    const bool isBinary = isBinaryPickle(head);
    const bool isNamed = !head.empty() && isNamedAsPickle(name);
    if (!isBinary && !isNamed && !beginsAsOldPickle(head))
        return false;
    // Two bytes are a weak sign: a file of records may begin with them as a length.
    const auto trial = attempt([&] {
        Stream stream(memorySource(Bytes::from(std::string(head))), job);
        const Pickle start(stream);
    });
    return trial || trial.error().kind() == ErrorKind::Truncated || (isBinary && isNamed);
}

Listing listDumps(const StoredFile& file, int depth, Job& job) {
    Stream stream(file.bytes, job);
    Pickle pickle(stream);
    std::optional<Error> problem;
    while (!problem && !stream.isAtEnd()) {
        const int64_t offset = stream.position();
        const auto next = attempt([&] {
            if (std::ssize(pickle.roots()) >= limits::parts)
                fail(ErrorKind::OverLimit, "the file holds more than the limit of {} dumps",
                     formatCount(limits::parts));
            pickle.readNext();
        });
        if (!next)
            problem = next.error().within(fmt::format("what follows offset {} is not read", offset));
    }
    if (!problem)
        verifyIfRead(pickle, *file.bytes, job);
    Listing listing = contentsOf(pickle, withoutStorages(file, depth), job, Host::PlainFile);
    listing.format = pickle.isJoblib() ? "joblib" : "pickle";
    if (problem)
        listing.problems.push_back(*problem);
    return listing;
}

PickledArray listPickledArray(const StoredFile& file, int64_t offset, int depth, Job& job) {
    Stream stream(file.bytes, job, offset);
    const Pickle pickle(stream);
    verifyIfRead(pickle, *file.bytes, job);
    PickledArray array{contentsOf(pickle, withoutStorages(file, depth), job, Host::Npy)};
    if (!stream.isAtEnd())
        array.rest = stream.position();
    return array;
}

} // namespace tg::pickle

const tg::Format tg::pickleFormat{pickle::recognises, pickle::open};
