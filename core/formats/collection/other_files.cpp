#include "core/formats/collection/other_files.h"

#include "core/formats/picture/picture.h"
#include "core/formats/support/foreign.h"
#include "core/formats/text_table/text_table.h"
#include "core/text/text.h"

#include <QRegularExpression>
#include <QStringList>

#include <algorithm>

namespace tg {
namespace {

using namespace std::string_view_literals;

bool isAmong(std::string_view word, std::string_view words) {
    return !word.empty() && words.find(fmt::format(" {} ", word)) != words.npos;
}

std::string_view nameOf(std::string_view key) {
    return key.substr(key.rfind('/', key.size() - 2) + 1);
}

/// In lower case, and less any that tells of compression. Empty if the name has none.
std::string extensionOf(const std::string& key) {
    static const QRegularExpression last(
        QStringLiteral(R"(.(\.[0-9]*[a-z][a-z0-9]{0,11})(\.(gz|xz|bz2|zst|lz4))?$)"));
    return last.match(QString::fromUtf8(nameOf(key)).toLower()).captured(1).toStdString();
}

/// In any encoding, and with whatever a progress bar prints.
bool isText(std::string_view head) {
    return head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff") ||
           std::ranges::all_of(
               head, [](unsigned char c) { return c >= ' ' || (c >= '\a' && c <= '\r') || c == '\x1b'; });
}

/// Pictures, documents and programs, and the vocabulary that lies beside most language models.
bool isMadeForOtherUse(std::string_view head) {
    constexpr std::array signatures{"\x89PNG"sv, "\xff\xd8\xff"sv, "GIF8"sv, "%PDF"sv, "\177ELF"sv};
    const bool isWebP = head.starts_with("RIFF") && head.substr(0, 12).ends_with("WEBP");
    const bool isSentencePiece = head.starts_with('\n') && head.substr(0, 128).find("<unk>") != head.npos;
    return isWebP || isSentencePiece ||
           std::ranges::any_of(signatures, [&](std::string_view start) { return head.starts_with(start); });
}

/// Tools keep whole trees in hidden folders, so only the top is looked at.
bool showsData(const Store& store, const std::string& key, int levels, Job& job) {
    if (isNamedAsData(key.ends_with('/') ? key.substr(0, key.size() - 1) : key)) {
        // Hugging Face's cache marks each file that a repository lacks by an empty one in ".no_exist".
        const auto file = attempt([&] { return key.ends_with('/') ? nullptr : store.open(key, job).bytes; });
        return !file || !*file || (*file)->sizeBound() > 0;
    }
    const auto names = attempt([&] {
        return key.ends_with('/') && levels > 0 ? store.namesIn(key, job) : std::vector<std::string>();
    });
    return names && std::ranges::any_of(*names, [&](const std::string& name) {
               return showsData(store, key + name, levels - 1, job);
           });
}

} // namespace

bool isHiddenKey(const std::string& key) {
    for (size_t at = key.find('.'); at != key.npos; at = key.find('.', at + 1)) {
        // Some tools begin every name in a zip with "./".
        const std::string_view rest = std::string_view(key).substr(at);
        if ((at == 0 || key[at - 1] == '/') && !rest.starts_with("./") && !rest.starts_with("../"))
            return true;
    }
    return false;
}

bool isNamedAsNote(const std::string& key) {
    return isAmong(extensionOf(key), " .avi .bmp .err .gif .html .ico .ipynb .jpeg .jpg .json .lock .log .md "
                                     ".mkv .mov .mp3 .mp4 .otf .out .pdf .png .py .pyc .rst .sh .svg .toml "
                                     ".ttf .txt .wandb .webm .webp .woff2 .yaml .yml ");
}

bool isNamedAsData(const std::string& key) {
    // macOS leaves a "._" file beside each one that it copies.
    return !nameOf(key).starts_with("._") &&
           isAmong(extensionOf(key),
                   " .arrow .bin .ckpt .distcp .feather .fits .gguf .h5 .hdf .hdf5 .hpt .idx "
                   ".joblib .keras .mat .msgpack .mtx .nc .nii .npy .npz .onnx .parquet .pb "
                   ".pickle .pkl .pt .pt2 .pth .safetensors .tflite .tfrecord .tfrecords "
                   ".tif .tiff .zarr ");
}

bool isTableOfNumbers(const std::string& key, std::string_view head) {
    static const QRegularExpression comment(QStringLiteral("^(#|sep=).*"),
                                            QRegularExpression::MultilineOption);
    static const QRegularExpression separator(QStringLiteral(R"([,;"\s]+)"));
    static const QRegularExpression number(
        QStringLiteral(R"(\A[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan|n/?a|inf)\z)"),
        QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression notWhole(QStringLiteral("[.nN]"));
    const std::string extension = extensionOf(key);
    const bool isNamedAsTable = isAmong(extension, " .csv .tsv ");
    if (!isNamedAsTable && !isAmong(extension, " .dat .out .txt "))
        return false;
    // The head may end in the middle of a number.
    const QString text =
        QString::fromLatin1(std::ssize(head) < KiB ? head : head.substr(0, head.find_last_of(",; \t\n")))
            .remove(comment);
    const QStringList words = text.split(separator, Qt::SkipEmptyParts);
    // Other text files often note a step, a version or a list of identifiers.
    return (isNamedAsTable ? !words.empty() : words.size() > 1 && text.contains(notWhole)) &&
           std::ranges::all_of(words, [](const QString& word) { return word.contains(number); });
}

Listing unread(const std::string& key, const std::string& reason) {
    return {.problems = {Error(ErrorKind::Unsupported, reason).within(printable(key))}};
}

bool isNamedAsLog(const std::string& key) {
    static const QRegularExpression word(
        QStringLiteral(
            "(^|[^a-z])(logs?|logger|metrics|history|progress|results|losses|loss|monitor|wandb)([^a-z]|$)"),
        QRegularExpression::CaseInsensitiveOption);
    return QString::fromStdString(key).contains(word);
}

FileRole roleOf(const Format& format) {
    if (&format == &csvFormat || &format == &jsonLinesFormat)
        return FileRole::Text;
    return &format == &pictureFormat ? FileRole::Picture : FileRole::Arrays;
}

Listing passOver(const std::string& key) {
    const std::string extension = extensionOf(key);
    return {.passedOver = {{isHiddenKey(key) ? "hidden" : extension.empty() ? "other" : extension, 1}}};
}

Listing foreignFile(const std::string& key, std::string_view head) {
    if (head.empty() && isHiddenKey(key))
        return passOver(key);
    if (isTableOfNumbers(key, head))
        return unread(key, "unsupported format: it is a table of numbers as text");
    // The name decides no format, but it does tell a failed download from a stray note.
    const bool mayHoldTensors = isNamedAsData(key) || (!isHiddenKey(key) && isForeignData(head)) ||
                                (!isHiddenKey(key) && !isNamedAsNote(key) &&
                                 (isLfsPointer(head) || (!isText(head) && !isMadeForOtherUse(head))));
    if (!mayHoldTensors)
        return passOver(key);
    return unread(key, describeForeignFile(head));
}

Listing hiddenFile(const Store& store, const std::string& key, Job& job) {
    // An export that was killed leaves its draft.
    if (key.ends_with(".tensorglass-partial/") || !showsData(store, key, 2, job))
        return passOver(key);
    return unread(key, "it is hidden, and seems to hold tensors; open it by itself");
}

} // namespace tg
