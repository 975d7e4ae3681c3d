#include "core/io/stores/tar_walker.h"

#include "core/array/shape.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <algorithm>
#include <charconv>

namespace tg {
namespace {

constexpr int64_t tarBlock = 512;
constexpr size_t tarTypeAt = 156;
constexpr int64_t largestTarMember = int64_t{1} << 60;

int64_t paddedToBlock(int64_t size) {
    return divideUp(size, tarBlock) * tarBlock;
}

std::string_view tarText(std::string_view field) {
    return field.substr(0, field.find('\0'));
}

std::optional<int64_t> wholeNumber(std::string_view digits, int base) {
    int64_t number = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number, base);
    const bool isValid = error == std::errc() && end == digits.end();
    return isValid && number >= 0 && number <= largestTarMember ? std::optional(number) : std::nullopt;
}

/// In octal or, as GNU tar writes a size from 8 GiB on, in binary after a byte of 0x80.
std::optional<int64_t> tarNumber(std::string_view field) {
    if (field.starts_with('\x80')) {
        int64_t number = 0;
        for (const unsigned char byte : field.substr(1)) {
            if (number >= largestTarMember >> 8)
                return std::nullopt;
            number = number << 8 | byte;
        }
        return number;
    }
    const std::string_view text = tarText(field);
    const size_t first = text.find_first_not_of(' ');
    return first == text.npos ? 0
                              : wholeNumber(text.substr(first, text.find_last_not_of(' ') + 1 - first), 8);
}

std::string withoutDotParts(std::string_view path) {
    std::string name;
    for (size_t begin = 0, end = 0; begin < path.size(); begin = end + 1) {
        end = std::min(path.find('/', begin), path.size());
        if (const std::string_view part = path.substr(begin, end - begin); !part.empty() && part != ".")
            name.append(name.empty() ? "" : "/").append(part);
    }
    return name;
}

std::string pathInHeader(std::string_view header) {
    const std::string_view name = tarText(header.substr(0, 100));
    // GNU's format keeps other things where that of POSIX has the prefix.
    const std::string_view prefix = tarText(header.substr(345, 155));
    return tarText(header.substr(257, 6)) == "ustar" && !prefix.empty() ? fmt::format("{}/{}", prefix, name)
                                                                        : std::string(name);
}

/// Each is "LENGTH KEY=VALUE\n", where the length counts all of that.
template <typename Records> bool readPaxRecords(std::string_view text, Records& records) {
    while (!text.empty() && text[0] != '\0') {
        const size_t space = text.find(' ');
        const int64_t length = wholeNumber(text.substr(0, space), 10).value_or(0);
        if (space == text.npos || length > std::ssize(text) || length < static_cast<int64_t>(space) + 3)
            return false;
        const std::string_view record = text.substr(space + 1, length - space - 2);
        const size_t equals = record.find('=');
        if (equals == record.npos)
            return false;
        const std::string_view key = record.substr(0, equals);
        if (key == "path" || key == "linkpath" || key == "size" || key == "GNU.sparse.name")
            records[std::string(key)] = record.substr(equals + 1);
        if (key.starts_with("GNU.sparse."))
            records["sparse"] = "yes";
        text.remove_prefix(length);
    }
    return true;
}

std::optional<Error> faultOfTarType(char type, bool isSparse) {
    if (type == 'S' || isSparse)
        return Error(ErrorKind::Unsupported, "it is a sparse member of the tar; unpack it first");
    if (type == 'M')
        return Error(ErrorKind::Unsupported, "it begins in another volume of the tar");
    if (type == '0' || type == '\0' || type == '1' || type == '2' || type == '7')
        return std::nullopt;
    return Error(ErrorKind::Unsupported,
                 fmt::format("it is a tar member of the unknown type {}", inQuotes({&type, 1})));
}

} // namespace

bool looksLikeTar(std::string_view head) {
    if (std::ssize(head) < tarBlock || !tarNumber(head.substr(124, 12)))
        return false;
    // Some old tars took the bytes as signed.
    int64_t sum = 0;
    int64_t signedSum = 0;
    for (int i = 0; i < tarBlock; ++i) {
        const char byte = i >= 148 && i < 156 ? ' ' : head[i];
        sum += static_cast<unsigned char>(byte);
        signedSum += static_cast<signed char>(byte);
    }
    const std::optional<int64_t> stated = tarNumber(head.substr(148, 8));
    return stated > 0 && (stated == sum || stated == signedSum);
}

std::string_view TarWalker::peek(int64_t offset, int64_t length, Job& job) {
    const int64_t end = m_windowBegin + std::ssize(m_window);
    if (offset < m_windowBegin || offset + length > end) {
        job.checkCancelled();
        // Small members are cheaper to read through than to jump over.
        const ReadHints hints = m_file->hints();
        const int64_t gap = hints.sequential ? INT64_MAX : hints.remote ? 256 * KiB : 8 * KiB;
        const bool goesOn = offset >= m_windowBegin && offset - end <= gap;
        m_ahead = std::clamp(goesOn ? 2 * m_ahead : 0, 2 * KiB, hints.remote ? MiB : 256 * KiB);
        // What is here already is kept, since going back in a compressed stream is slow.
        m_window.erase(0, offset >= m_windowBegin ? offset - m_windowBegin : m_window.size());
        m_windowBegin = offset;
        const int64_t kept = std::ssize(m_window);
        const Result<std::string> more =
            attempt([&] { return m_file->peek(offset + kept, std::max(length - kept, m_ahead), job); });
        if (!more && more.error().kind() != ErrorKind::Truncated)
            throw more.error();
        // A compressed stream may be cut between what is needed and what is read ahead.
        m_window += more ? *more : m_file->peek(offset + kept, length - kept, job);
    }
    return std::string_view(m_window).substr(offset - m_windowBegin, length);
}

std::string_view TarWalker::read(int64_t offset, int64_t length, Job& job) {
    const std::string_view bytes = peek(offset, length, job);
    if (std::ssize(bytes) < length)
        fail(ErrorKind::Truncated, "the tar is truncated: it ends inside the header at offset {}", offset);
    return bytes;
}

std::string TarWalker::headerAt(int64_t offset, Job& job) {
    const std::string_view header = read(offset, tarBlock, job);
    if (!looksLikeTar(header))
        fail(ErrorKind::Damaged, "the tar is damaged: there is no valid header at offset {}", offset);
    return std::string(header);
}

std::optional<int64_t> TarWalker::firstHeaderFrom(int64_t offset, Job& job) {
    constexpr int64_t mostPadding = 4 * MiB;
    for (int64_t at = offset; at - offset <= mostPadding; at += tarBlock) {
        const std::string_view block = peek(at, tarBlock, job);
        const bool hasEnded = at - offset >= 2 * tarBlock;
        if (block.find_first_not_of('\0') != block.npos) {
            if (at > offset && !hasEnded)
                fail(ErrorKind::Damaged, "the tar is damaged: the header at offset {} is all zeros", offset);
            return at;
        }
        if (std::ssize(block) == tarBlock)
            continue;
        if (at == offset)
            fail(ErrorKind::Truncated, "the tar is truncated: it stops near offset {} without its end mark",
                 offset);
        return std::nullopt;
    }
    fail(ErrorKind::Damaged,
         "the tar has megabytes of zeros from offset {} on, as an unfinished download may", offset);
}

int64_t TarWalker::readExtensions(int64_t offset, Records& records, Job& job) {
    for (;;) {
        const std::string header = headerAt(offset, job);
        const char type = header[tarTypeAt];
        if (type != 'L' && type != 'K' && type != 'x' && type != 'X')
            return offset;
        const int64_t size = tarNumber(std::string_view(header).substr(124, 12)).value_or(0);
        if (size > MiB)
            fail(ErrorKind::OverLimit, "the tar's extended header at offset {} is over the limit of 1 MiB",
                 offset);
        const std::string_view text = read(offset + tarBlock, size, job);
        if (type == 'L' || type == 'K')
            records[type == 'L' ? "path" : "linkpath"] = tarText(text);
        else if (!readPaxRecords(text, records))
            fail(ErrorKind::Damaged, "the tar is damaged: the pax header at offset {} does not parse",
                 offset);
        offset += tarBlock + paddedToBlock(size);
    }
}

std::optional<TarEntry> TarWalker::next(Job& job) {
    if (m_cut)
        throw *m_cut;
    while (const std::optional<int64_t> first = firstHeaderFrom(m_position, job)) {
        Records records;
        const int64_t at = readExtensions(*first, records, job);
        const std::string block = headerAt(at, job);
        const std::string_view header = block;
        const char type = header[tarTypeAt];
        const auto stated = [&](std::string_view key, std::string_view otherwise) {
            const auto record = records.find(key);
            return record != records.end() && !record->second.empty() ? record->second
                                                                      : std::string(otherwise);
        };
        const std::string path = stated("GNU.sparse.name", stated("path", pathInHeader(header)));
        const std::string sizeText = stated("size", "");
        const auto size = sizeText.empty() ? tarNumber(header.substr(124, 12)) : wholeNumber(sizeText, 10);
        if (!size)
            fail(ErrorKind::Damaged, "the tar is damaged: the member at offset {} has no valid size", at);
        TarEntry entry{.name = withoutDotParts(path),
                       .offset = at + tarBlock,
                       .size = type >= '1' && type <= '6' ? 0 : *size,
                       .fault = faultOfTarType(type, records.contains("sparse"))};
        // The map of an old sparse member goes on in blocks of its own.
        for (bool goesOn = type == 'S' && header[482] != 0; goesOn; entry.offset += tarBlock)
            goesOn = read(entry.offset, tarBlock, job)[504] != 0;
        if (type == '1' || type == '2') {
            const std::string target = stated("linkpath", tarText(header.substr(157, 100)));
            entry.kind = type == '1' ? TarEntry::Kind::HardLink : TarEntry::Kind::SymbolicLink;
            entry.target = type == '1' ? withoutDotParts(target) : target;
        }
        const int64_t end = entry.offset + entry.size;
        const Result<bool> isWhole = attempt([&] { return !peek(end - 1, 1, job).empty(); });
        if (!isWhole && isWhole.error().kind() != ErrorKind::Truncated)
            throw isWhole.error();
        if (!isWhole || !*isWhole) {
            m_cut = Error(ErrorKind::Truncated,
                          fmt::format("the tar is truncated: it ends inside {}", inQuotes(entry.name)));
            entry.fault = Error(ErrorKind::Truncated, "the tar is truncated: it ends inside this member");
            return entry;
        }
        m_position = paddedToBlock(end);
        // Besides folders and devices: GNU's lists of a folder and labels of a volume, and comments.
        const bool holdsNoData = std::string_view("3456DVg").find(type) != std::string_view::npos ||
                                 (entry.size == 0 && (path.ends_with('/') || entry.name.empty()));
        if (holdsNoData)
            continue;
        if (entry.name.empty())
            entry.name = "(unnamed)";
        return entry;
    }
    return std::nullopt;
}

} // namespace tg
