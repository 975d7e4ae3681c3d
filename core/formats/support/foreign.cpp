#include "core/formats/support/foreign.h"

#include <QStringDecoder>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

namespace tg {
namespace {

struct Signature {
    size_t offset;
    std::string_view magic;
    std::string_view description;
};

constexpr std::string_view plainPickle = "like a Python pickle, but does not go on as one";

constexpr std::string_view lfsMagic = "version https://git-lfs";
constexpr std::string_view oldGgml = "a GGML model from before GGUF";

constexpr auto signatures = std::to_array<Signature>({
    {0, lfsMagic, "a Git LFS pointer; run 'git lfs pull' to get the data"},
    {0, "<!DOCTYPE", "a web page, as a failed download may leave"},
    {0, "<!doctype", "a web page, as a failed download may leave"},
    {0, "<html", "a web page, as a failed download may leave"},
    {0, "\x0e\x03\x13\x01", "an HDF4 file; convert it with h4toh5"},
    {0, "lmgg", oldGgml},
    {0, "fmgg", oldGgml},
    {0, "tjgg", oldGgml},
    {0, "7z\xbc\xaf", "a 7-Zip archive; unpack it first"},
    {0, "Rar!\x1a", "a RAR archive; unpack it first"},
    {0, "PAR1", "a Parquet file that is cut short"},
    {0, "%PDF", "a PDF document"},
    {0, "\x80\x02", plainPickle},
    {0, "\x80\x03", plainPickle},
    {0, "\x80\x04", plainPickle},
    {0, "\x80\x05", plainPickle},
    {257, "ustar", "a tar archive whose first header is damaged"},
});

} // namespace

bool isLfsPointer(std::string_view head) {
    return head.starts_with(lfsMagic);
}

bool isForeignData(std::string_view head) {
    constexpr std::array<std::string_view, 6> starts{"\x80\x02", "\x80\x03", "\x80\x04",
                                                     "\x80\x05", "PAR1\x15", {"ARROW1\0", 7}};
    return std::ranges::any_of(starts, [&](std::string_view start) { return head.starts_with(start); });
}

std::string describeForeignFile(std::string_view head) {
    if (head.empty())
        return "the file is empty (0 bytes)";
    if (std::ssize(head) >= 512 && head.find_first_not_of('\0') == head.npos)
        return "unknown format: it begins with nothing but zeros, as an unfinished download may";
    for (const Signature& signature : signatures) {
        if (head.substr(std::min(signature.offset, head.size())).starts_with(signature.magic))
            return fmt::format("unsupported format: it is {}", signature.description);
    }
    // It begins with its own size, as a NIfTI-1 header does, but lacks the signature.
    if (head.size() == 348 && (head.starts_with({"\x5c\1\0\0", 4}) || head.starts_with({"\0\0\1\x5c", 4})))
        return "unsupported format: it is an Analyze 7.5 header; convert it to NIfTI";
    const std::span bytes(reinterpret_cast<const unsigned char*>(head.data()), head.size());
    // A decoder, unlike isUtf8, allows the head to end in the middle of a character.
    QStringDecoder decoder(QStringDecoder::Utf8);
    const QString text = decoder(QByteArrayView(head));
    if (!text.isEmpty() && !decoder.hasError() &&
        std::ranges::all_of(bytes, [](unsigned char c) { return c >= ' ' || (c >= '\t' && c <= '\r'); }))
        return "unknown format: it is text, not a tensor file";
    return fmt::format("unknown format: no supported format begins with the bytes {:02x}",
                       fmt::join(bytes.first(std::min<size_t>(8, bytes.size())), " "));
}

} // namespace tg
