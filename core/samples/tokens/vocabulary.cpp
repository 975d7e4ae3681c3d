#include "core/samples/tokens/vocabulary.h"

#include "core/text/json.h"
#include "core/text/text.h"

#include <QString>

#include <algorithm>

namespace tg {
namespace {

constexpr int64_t mostTokens = 5'000'000;

/// GPT-2 writes a printable byte as that character of Latin-1, and the 68 others as those from U+0100 on.
std::optional<std::string> bytesSpeltBy(std::string_view token) {
    std::string bytes;
    for (const QChar each : QString::fromUtf8(token.data(), std::ssize(token))) {
        const int code = each.unicode();
        const int other = code - 0x100;
        if (other >= 68 || code <= 0x20 || (code >= 0x7F && code <= 0xA0) || code == 0xAD)
            return std::nullopt;
        bytes += static_cast<char>(other < 0       ? code
                                   : other <= 0x20 ? other
                                   : other < 67    ? other + 0x5E
                                                   : 0xAD);
    }
    return bytes;
}

std::string withStrayBytesNamed(std::string_view bytes) {
    std::string text;
    while (!bytes.empty()) {
        const auto lead = static_cast<uint8_t>(bytes[0]);
        const std::string_view character = bytes.substr(0, lead < 0x80   ? 1
                                                           : lead < 0xE0 ? 2
                                                           : lead < 0xF0 ? 3
                                                                         : 4);
        const bool isWhole = isUtf8(character);
        text += isWhole ? std::string(character) : fmt::format("<0x{:02X}>", lead);
        bytes.remove_prefix(isWhole ? character.size() : 1);
    }
    return text;
}

int64_t checkedTokenId(int64_t id) {
    if (id >= mostTokens)
        fail(ErrorKind::OverLimit, "a token has the id {}, over the limit of {} tokens", id,
             formatCount(mostTokens));
    return id;
}

/// Also as one step of a sequence.
bool hasByteLevelStep(const Json& part) {
    const std::optional<Json> type = part.find("type");
    if (type && type->text() == "ByteLevel")
        return true;
    for (const Json& inner : part.items()) {
        if (hasByteLevelStep(inner))
            return true;
    }
    return false;
}

/// Such a file does not say. SentencePiece's may have these letters too, but also has its own sign for a
/// space.
bool looksByteLevel(const Json& ids) {
    int64_t balance = 0;
    for (const Json& id : ids.items())
        balance += id.key().starts_with("Ġ") || id.key() == "Ċ" ? 1 : id.key().starts_with("▁") ? -1 : 0;
    return balance > 0 && ids.find("Ġ") && ids.find("Ċ");
}

Json parseIds(std::string_view text, std::string_view name) {
    const Json ids = Json::parse(text, name);
    if (!ids.isObject())
        fail(ErrorKind::Damaged, "{} is not an object of tokens and their ids", name);
    return ids;
}

} // namespace

void Vocabulary::add(int64_t id, std::string_view stored, bool isByteLevel) {
    constexpr std::string_view space = "▁";
    std::string& token = tokens[checkedTokenId(id)];
    if (isByteLevel) {
        token = withStrayBytesNamed(bytesSpeltBy(stored).value_or(std::string(stored)));
        return;
    }
    std::string plain;
    for (size_t at = stored.find(space); at != std::string_view::npos; at = stored.find(space)) {
        plain.append(stored.substr(0, at)).push_back(' ');
        stored.remove_prefix(at + space.size());
    }
    token = withStrayBytesNamed(plain.append(stored));
}

Vocabulary parseTokenizerJson(std::string_view text) {
    const Json root = Json::parse(text, "tokenizer.json");
    const bool isByteLevel = hasByteLevelStep(root.find("decoder").value_or(Json())) ||
                             hasByteLevelStep(root.find("pre_tokenizer").value_or(Json()));
    const Json stored = root.at("model").at("vocab");
    Vocabulary vocabulary;
    // Unigram lists pairs of a token and its score.
    for (const Json& each : stored.isObject() ? stored.items() : stored.list()) {
        if (stored.isObject())
            vocabulary.add(each.size(), each.key(), isByteLevel);
        else
            vocabulary.add(vocabulary.size(), each.list()[0].string(), isByteLevel);
    }
    vocabulary.trained = vocabulary.size();
    for (const Json& each : root.find("added_tokens").value_or(Json()).items())
        vocabulary.tokens[checkedTokenId(each.at("id").size())] = each.at("content").string();
    return vocabulary;
}

Vocabulary parseVocabJson(std::string_view text, std::string_view added) {
    const Json ids = parseIds(text, "vocab.json");
    const bool isByteLevel = looksByteLevel(ids);
    Vocabulary vocabulary;
    for (const Json& id : ids.items())
        vocabulary.add(id.size(), id.key(), isByteLevel);
    vocabulary.trained = vocabulary.size();
    for (const Json& id : (added.empty() ? Json() : parseIds(added, "added_tokens.json")).items())
        vocabulary.tokens[checkedTokenId(id.size())] = id.key();
    return vocabulary;
}

Vocabulary parseVocabText(std::string_view text) {
    Vocabulary vocabulary;
    while (!text.empty()) {
        const std::string_view line = text.substr(0, text.find('\n'));
        vocabulary.add(vocabulary.size(), line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0)),
                       false);
        text.remove_prefix(std::min(text.size(), line.size() + 1));
    }
    vocabulary.trained = vocabulary.size();
    return vocabulary;
}

} // namespace tg
