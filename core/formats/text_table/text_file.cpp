#include "core/formats/text_table/text_file.h"

#include "core/formats/support/foreign.h"
#include "core/io/bytes/temporary_file.h"
#include "core/work/runtime.h"

#include <QRegularExpression>
#include <QStringDecoder>

#include <algorithm>

namespace tg::text_table {
namespace {

/// Hands out the text block by block, in order.
class BlockCutter {
public:
    struct Piece {
        int64_t number = 0;
        int64_t offset = 0;
        Bytes text;
        bool isLast = false;
        bool isOverlong = false;
    };

    BlockCutter(const ByteSource& text, const Scan& scan)
        : m_text(text), m_scan(scan), m_offset(scan.offset) {}

    bool isDone() const { return m_isDone; }

    std::optional<Piece> next(Job& job) {
        const std::scoped_lock lock(m_mutex);
        // It stays set if reading throws.
        if (m_isDone.exchange(true))
            return std::nullopt;
        // What follows a table, such as a row of totals, then lies whole in the last block.
        constexpr int64_t leastLastBlock = 4 * KiB;
        for (int64_t wanted = m_scan.blockBytes;; wanted = std::min(2 * wanted, mostRowBytes)) {
            job.checkCancelled();
            const bool isLast = !readOn(wanted + leastLastBlock, job);
            const auto end = isLast
                                 ? m_rest.size()
                                 : static_cast<int64_t>(m_scan.lastRowEnd(m_rest.text().substr(0, wanted)));
            if (end == 0 && !isLast && wanted < mostRowBytes)
                continue;
            Piece piece{m_number++, m_offset, m_rest.part(0, end), isLast, end == 0 && !isLast};
            m_rest = Bytes::from(std::string(m_rest.text().substr(piece.isOverlong ? m_rest.size() : end)));
            std::fill_n(piece.text.writable().data() + end, blockPadding, '\n');
            m_offset += end;
            m_isDone = isLast || piece.isOverlong;
            return piece;
        }
    }

private:
    /// Puts `m_rest` in new memory, with more text up to that length. False if the text ends before.
    bool readOn(int64_t length, Job& job) {
        const int64_t had = m_rest.size();
        const int64_t room = std::max(had, std::min(length, m_text.sizeBound() - m_offset));
        Bytes buffer = Bytes::allocate(room + blockPadding);
        std::copy_n(m_rest.data(), had, buffer.writable().data());
        m_rest = buffer.part(
            0, had + m_text.readSome(m_offset + had, buffer.writable().subspan(had, room - had), job));
        return m_rest.size() >= length;
    }

    const ByteSource& m_text;
    const Scan& m_scan;
    std::mutex m_mutex;
    std::atomic<bool> m_isDone{false};
    int64_t m_number = 0;
    int64_t m_offset;
    Bytes m_rest; ///< What has been read from `m_offset` on. A compressed stream cannot go back cheaply.
};

} // namespace

std::string extensionOf(const std::string& key) {
    static const QRegularExpression last(QStringLiteral(R"((\.[a-z0-9]+?)(\.(gz|xz|bz2|zst))?$)"));
    return last.match(QString::fromStdString(key).toLower()).captured(1).toStdString();
}

std::string startOfText(const Input& input) {
    if (!input.file.bytes || isLfsPointer(input.head))
        return {};
    QStringDecoder decoder(QStringDecoder::encodingForData(input.head).value_or(QStringDecoder::Utf8));
    const QString text = decoder(input.head);
    const auto controls = std::ranges::count_if(text, [](QChar c) { return c < u' ' && !c.isSpace(); });
    const bool isWebPage = text.startsWith(u"<!doctype", Qt::CaseInsensitive) || text.startsWith(u"<html");
    return isWebPage || controls * 16 > text.size() ? std::string() : text.toStdString();
}

TextFile textOf(const Input& input, Job& job, int64_t mostBytes) {
    const auto encoding = QStringDecoder::encodingForData(input.head);
    if (!encoding || *encoding == QStringDecoder::Utf8)
        return {input.file.bytes, encoding ? 3 : 0};
    QStringDecoder decoder(*encoding);
    std::string text;
    std::optional<TemporaryFile> file;
    int64_t offset = 0;
    while (offset < mostBytes) {
        job.checkCancelled();
        std::string stored = input.file.bytes->peek(offset, MiB, job);
        if (stored.empty())
            break;
        offset += std::ssize(stored);
        QString part = decoder(stored);
        // A pair of surrogates must be converted together.
        if (!part.isEmpty() && part.back().isHighSurrogate()) {
            stored = input.file.bytes->peek(offset, 2, job);
            offset += std::ssize(stored);
            part += QString(decoder(stored));
        }
        if (!part.isValidUtf16())
            fail(ErrorKind::Damaged, "it begins as {} text, but has bytes that are not", decoder.name());
        text += part.toStdString();
        if (file || std::ssize(text) > 4 * MiB) {
            if (!file)
                file.emplace("it must be converted to UTF-8");
            file->append(std::exchange(text, {}));
        }
    }
    if (offset < mostBytes)
        input.file.bytes->verify(job);
    if (offset % 2 != 0)
        fail(ErrorKind::Truncated, "the file is truncated: its {} text ends inside a character",
             decoder.name());
    return {file ? file->finish() : memorySource(Bytes::from(std::move(text))), 0, true};
}

std::string shown(std::string_view value) {
    constexpr size_t longest = 40;
    size_t end = std::min(value.size(), longest);
    while (end > longest - 4 && end < value.size() && (value[end] & 0xc0) == 0x80)
        --end;
    return inQuotes(std::string(value.substr(0, end)) + (end < value.size() ? "…" : ""));
}

Error LineError::inFile(int64_t firstLine) const {
    return {kind(), fmt::format("line {} {}", firstLine + line, cause())};
}

Bytes readPadded(const ByteSource& text, int64_t offset, int64_t mostBytes, Job& job) {
    const int64_t room = std::clamp<int64_t>(text.sizeBound() - offset, 0, mostBytes);
    Bytes buffer = Bytes::allocate(room + blockPadding);
    const int64_t length = text.readSome(offset, buffer.writable().first(room), job);
    std::fill_n(buffer.writable().data() + length, blockPadding, '\n');
    return buffer.part(0, length);
}

std::vector<TextBlock> scanBlocks(const ByteSource& text, const Scan& scan, Job& job) {
    // A download counts its own bytes.
    const bool showsProgress = !text.isOpenEnded() && !text.hints().remote;
    job.expectBytes(showsProgress ? text.sizeBound() - scan.offset : 0);
    BlockCutter cutter(text, scan);
    Turnstile merges;
    std::vector<TextBlock> blocks;
    int64_t line = scan.firstLine;
    const auto scanNext = [&](int64_t) {
        const std::optional<BlockCutter::Piece> piece = cutter.next(job);
        if (!piece)
            return;
        BlockSurvey found;
        std::optional<LineError> fault;
        try {
            if (piece->isOverlong)
                throw LineError(ErrorKind::OverLimit, 0,
                                "begins a row over the limit of 256 MiB; a quote in it may never be closed");
            found = scan.survey(piece->text.text(), piece->isLast);
        } catch (const LineError& error) {
            fault = error;
        }
        merges.pass(piece->number, job, [&] {
            if (fault)
                throw fault->inFile(line);
            found.merge(line);
            job.advanceBytes(showsProgress ? piece->text.size() : 0);
            line += found.lines;
            if (found.rows > 0)
                blocks.push_back({piece->offset, found.bytes, found.rows});
        });
    };
    if (text.sizeBound() <= scan.blockBytes)
        scanNext(0);
    while (!cutter.isDone())
        job.forEach(64 * int64_t{job.runtime().decoders().threads()}, scanNext);
    text.verify(job);
    return blocks;
}

} // namespace tg::text_table
