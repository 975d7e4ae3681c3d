#include "core/samples/tokens/token_names.h"

#include "core/formats/gguf/gguf_header.h"
#include "core/io/bytes/file_source.h"
#include "core/io/stores/whole_file.h"
#include "core/samples/tokens/vocabulary.h"

#include <QRegularExpression>

#include <filesystem>

namespace tg {
namespace {

namespace fs = std::filesystem;

bool isNamedForTokens(const Array& matrix) {
    static const QRegularExpression usual(QStringLiteral(
        R"((^|[./])(wte|embed_tokens|(word|tok|token)_emb(d|ed|eddings?)?|embed_(in|out)|shared|)"
        R"(lm_head(\.decoder)?|predictions\.decoder|vocab_projector|proj_out)([./]|$))"
        R"(|(^|/)output\.weight$|(^|[./])(emb|embed|embeddings?)\.weight$)"));
    return QString::fromStdString(matrix.name).contains(usual);
}

/// The layers of a model have round sizes, which a vocabulary may share by chance.
bool isTellingCount(int64_t rows) {
    return rows >= 1000 && rows % 128 != 0;
}

bool isPlainFile(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored);
}

std::optional<Vocabulary> vocabularyInGguf(const fs::path& part, Job& job) {
    // Only the first part of a split model has its metadata. Latin-1 keeps every byte.
    static const QRegularExpression number(QStringLiteral(R"(-\d{5}(?=-of-\d{5}\.gguf\z))"));
    const fs::path model =
        QString::fromLatin1(part.string()).replace(number, "-00001").toLatin1().toStdString();
    const ByteSourcePtr file = isPlainFile(model) ? openFile(model) : nullptr;
    if (!file || file->peek(0, 4, job) != "GGUF")
        return std::nullopt;
    const GgufHeader header = readGgufHeader(file, job, GgufTokens::Kept);
    const bool isByteLevel = header.metadata.find("tokenizer.ggml.model").value_or("").string() == "gpt2";
    Vocabulary vocabulary{.trained = std::ssize(header.tokens)};
    for (const std::string& token : header.tokens)
        vocabulary.add(vocabulary.size(), token, isByteLevel);
    return header.tokens.empty() ? std::nullopt : std::optional(std::move(vocabulary));
}

std::optional<Vocabulary> vocabularyInFolder(const fs::path& folder, Job& job) {
    const auto contentOf = [&](const char* name) {
        return wholeFile(*openFile(folder / name), name, limits::headerBytes, job);
    };
    if (isPlainFile(folder / "tokenizer.json"))
        return parseTokenizerJson(contentOf("tokenizer.json").text());
    if (isPlainFile(folder / "vocab.json")) {
        const Bytes added =
            isPlainFile(folder / "added_tokens.json") ? contentOf("added_tokens.json") : Bytes();
        return parseVocabJson(contentOf("vocab.json").text(), added.text());
    }
    if (isPlainFile(folder / "vocab.txt"))
        return parseVocabText(contentOf("vocab.txt").text());
    return std::nullopt;
}

std::optional<Vocabulary> vocabularyFor(const Array& matrix, const fs::path& source, Job& job) {
    const bool isFolder = !isPlainFile(source);
    const fs::path model =
        isFolder ? source / (matrix.origin.files.empty() ? "" : matrix.origin.files.front()) : source;
    std::optional<Vocabulary> found = vocabularyInGguf(model, job);
    if (!found)
        found = vocabularyInFolder(model.parent_path(), job);
    if (!found && isFolder)
        found = vocabularyInFolder(source, job);
    return found;
}

Array namesOfRows(const Vocabulary& vocabulary, int64_t rows) {
    std::vector<std::string_view> names(rows);
    Block present = Block::allocate(DType::Bool, {rows});
    std::ranges::fill(present.writable<uint8_t>(), 0);
    for (const auto& [id, token] : vocabulary.tokens) {
        if (id >= rows)
            break;
        names[id] = token;
        present.writable<uint8_t>()[id] = 1;
    }
    Array column = *arrayOf("token", Block::ofStrings({rows}, names));
    if (std::ranges::count(present.values<uint8_t>(), 0) > 0)
        column.validity = arrayOf("token", present);
    return column;
}

} // namespace

ArrayPtr tokenNames(const Array& matrix, const Location& location, Job& job) {
    if (!location.isPath() || matrix.shape.size() != 2 || matrix.table() || matrix.dtype == DType::String)
        return nullptr;
    const int64_t rows = matrix.shape[0];
    const bool isNamed = isNamedForTokens(matrix);
    if (!isNamed && !(isTellingCount(rows) && dtypeKind(matrix.dtype) == DTypeKind::Float))
        return nullptr;
    const auto found = attempt([&] { return vocabularyFor(matrix, location.text(), job); });
    if (found ? !found->has_value() : !isNamed)
        return nullptr;
    Array column{.name = "token", .dtype = DType::String, .shape = {rows}};
    if (found) {
        const Vocabulary& vocabulary = **found;
        const int64_t size = vocabulary.size();
        const bool fits = isNamed ? size > 0 && rows >= vocabulary.trained &&
                                        rows < size + std::max<int64_t>(128, size / 16)
                                  : rows == size;
        if (!fits)
            return nullptr;
        column = namesOfRows(vocabulary, rows);
    } else {
        column.layout = Unreadable{found.error().within("the vocabulary"), "string"};
    }
    column.isDerived = true;
    return std::make_shared<const Array>(std::move(column));
}

} // namespace tg
