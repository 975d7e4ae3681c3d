#include "tests/support/inflate/streams.h"

#include "core/base/error.h"

#include <zlib.h>

namespace tg::test {
namespace {

int windowBitsOf(DeflateFrame frame) {
    return frame == DeflateFrame::Raw ? -MAX_WBITS : frame == DeflateFrame::Zlib ? MAX_WBITS : MAX_WBITS + 16;
}

Bytef* zlibBytes(std::string_view bytes) {
    return reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
}

void appendMember(std::string& stored, std::string_view plain, const Packing& packing) {
    z_stream zlib{};
    deflateInit2(&zlib, packing.level, Z_DEFLATED, windowBitsOf(packing.frame), packing.memoryLevel,
                 packing.strategy);
    gz_header header{.extra = zlibBytes("BC12"), .extra_len = 4, .name = zlibBytes("name"), .hcrc = 1};
    if (packing.memberBytes < INT32_MAX)
        deflateSetHeader(&zlib, &header);
    std::string buffer(64 * KiB, '\0');
    do {
        const std::string_view part = plain.substr(0, packing.flushEvery);
        plain.remove_prefix(part.size());
        zlib.next_in = zlibBytes(part);
        zlib.avail_in = static_cast<uInt>(part.size());
        do {
            zlib.next_out = zlibBytes(buffer);
            zlib.avail_out = static_cast<uInt>(buffer.size());
            deflate(&zlib, plain.empty() ? Z_FINISH : Z_SYNC_FLUSH);
            stored.append(buffer, 0, buffer.size() - zlib.avail_out);
        } while (zlib.avail_out == 0);
    } while (!plain.empty());
    deflateEnd(&zlib);
}

/// Takes one member off `stored`, and gives zlib's last status.
int inflateMember(std::string_view& stored, DeflateFrame frame, int64_t mostBytes, Inflated& result) {
    z_stream zlib{};
    inflateInit2(&zlib, windowBitsOf(frame));
    zlib.next_in = zlibBytes(stored);
    zlib.avail_in = static_cast<uInt>(stored.size());
    std::array<Bytef, 16 * KiB> buffer;
    int status = Z_OK;
    while (status == Z_OK && std::ssize(result.bytes) <= mostBytes) {
        zlib.next_out = buffer.data();
        zlib.avail_out = buffer.size();
        status = inflate(&zlib, Z_NO_FLUSH);
        result.bytes.append(reinterpret_cast<char*>(buffer.data()), buffer.size() - zlib.avail_out);
    }
    if (status != Z_OK && status != Z_STREAM_END)
        result.fault = status == Z_BUF_ERROR ? "truncated" : zlib.msg ? zlib.msg : "dictionary";
    stored.remove_prefix(stored.size() - zlib.avail_in);
    inflateEnd(&zlib);
    return status;
}

} // namespace

std::string contentOf(Content kind, int64_t bytes, Random& random) {
    std::string plain;
    while (std::ssize(plain) < bytes) {
        const uint64_t bits = random.bits();
        switch (kind) {
        case Content::Weights:
            plain.append(reinterpret_cast<const char*>(&bits), 3) += "\x3c\xbc\x3d\xbd"[bits >> 62];
            break;
        case Content::Pictures: // Runs and patterns of every short period.
            for (uint64_t i = 0, period = 1 + (bits >> 8) % 20; i < bits % 256 * (bits >> 16 & 3) / 2; ++i)
                plain +=
                    static_cast<char>(bits >> 20 & 1 ? 0 : ((bits >> 24) + i % period * (bits >> 32)) % 23);
            break;
        case Content::Records: // Each copies from the last, so markers never die out.
            plain += fmt::format("{{\"user\": {}, \"score\": {}}}\n", plain.size(), bits % 100'000);
            break;
        case Content::Noise:
            plain.append(reinterpret_cast<const char*>(&bits), sizeof bits);
            break;
        case Content::Zeros:
            plain.resize(bytes);
            break;
        case Content::Mixed:
            plain += contentOf(static_cast<Content>(bits % 5), random.between(1, bytes / 6 + 1), random);
        }
    }
    plain.resize(bytes);
    return plain;
}

std::string deflatedByZlib(std::string_view plain, const Packing& packing) {
    std::string stored;
    const size_t step = packing.frame == DeflateFrame::Raw ? INT32_MAX : packing.memberBytes;
    for (size_t at = 0; at == 0 || at < plain.size(); at += step)
        appendMember(stored, plain.substr(at, step), packing);
    return stored;
}

DeflateStream streamOf(std::string_view stored, DeflateFrame frame) {
    return {.source = memorySource(Bytes::from(std::string(stored))),
            .storedBytes = std::ssize(stored),
            .frame = frame,
            .isFile = frame != DeflateFrame::Raw};
}

Inflated inflatedByZlib(std::string_view stored, DeflateFrame frame, int64_t mostBytes) {
    const bool isGzip = frame == DeflateFrame::Gzip;
    Inflated result;
    while (inflateMember(stored, frame, mostBytes, result) == Z_STREAM_END && frame != DeflateFrame::Raw) {
        stored.remove_prefix(std::min(stored.find_first_not_of('\0'), stored.size()));
        if (stored.starts_with(isGzip ? '\x1f' : '\x78'))
            continue;
        if (stored.size() >= (isGzip ? 20U : 8U))
            result.fault = "neither padding";
        break;
    }
    if (result.fault == "incorrect data check")
        result.fault = "checksum does not match";
    return result;
}

Inflated readThrough(flate::InflateReader& reader, int64_t step, Job& job, int64_t mostBytes) {
    Inflated result;
    Bytes buffer = Bytes::allocate(step);
    const Result<Done> done = attempt([&] {
        while (!reader.cursor().hasEnded() && std::ssize(result.bytes) <= mostBytes)
            result.bytes +=
                buffer.text().substr(0, reader.read(std::ssize(result.bytes), buffer.writable(), job));
    });
    if (!done)
        result.fault = done.error().message();
    return result;
}

std::string differenceFromZlib(const Inflated& ours, const Inflated& theirs, int64_t step) {
    // zlib reads on through a header that can have no code, and finds a later fault or the cut. It also
    // reads a dictionary's number before it asks for the dictionary.
    const bool isSeenSooner =
        (ours.fault.ends_with("invalid code lengths set") &&
         theirs.fault.ends_with("missing end-of-block")) ||
        ((ours.fault.ends_with("invalid code lengths set") || ours.fault.ends_with("dictionary")) &&
         theirs.fault == "truncated");
    if (ours.fault.empty() != theirs.fault.empty() ||
        (ours.fault.find(theirs.fault) == std::string::npos && !isSeenSooner))
        return fmt::format("our fault is '{}', and zlib's '{}'", ours.fault, theirs.fault);
    if (!theirs.bytes.starts_with(ours.bytes))
        return fmt::format("byte {} differs",
                           std::ranges::mismatch(ours.bytes, theirs.bytes).in1 - ours.bytes.begin());
    if (std::ssize(ours.bytes) + (ours.fault.empty() ? 0 : step) < std::ssize(theirs.bytes))
        return fmt::format("we give {} bytes, and zlib {}", ours.bytes.size(), theirs.bytes.size());
    return "";
}

} // namespace tg::test
