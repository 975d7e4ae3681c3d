#include "core/formats/twml/feature_names.h"

#include "core/formats/twml/decoders/thrift_decoder.h"

#include <QStringEncoder>
#include <QtEndian>
#include <murmurhash.h>

#include <array>
#include <charconv>

namespace tg::twml {
namespace {

constexpr std::string_view keysSuffix = "/keys";

std::string utf16(std::string_view text) {
    const QByteArray units = QStringEncoder(QStringEncoder::Utf16LE)(QString::fromUtf8(text));
    return units.toStdString();
}

std::optional<int64_t> decimalId(std::string_view text) {
    int64_t id = 0;
    std::from_chars(text.begin(), text.end(), id);
    return std::to_string(id) == text ? std::optional(id) : std::nullopt;
}

} // namespace

int64_t murmurHash(std::string_view bytes) {
    std::array<uint64_t, 2> words{};
    lmmh_x64_128(bytes.data(), static_cast<unsigned>(bytes.size()), 0, words.data());
    return static_cast<int64_t>(words[0]);
}

int64_t featureId(std::string_view name) {
    const size_t mark = name.find('#');
    if (mark == 0 || mark == std::string_view::npos)
        return murmurHash(utf16(name));
    std::string left(sizeof(int64_t), '\0');
    qToLittleEndian(murmurHash(utf16(name.substr(0, mark))), left.data());
    return murmurHash(left + utf16(name.substr(mark + 1)));
}

void FeatureNames::read(std::string_view file) {
    const auto catalogue = catalogueNames(file);
    for (const auto& [id, name] : catalogue)
        add(id, name);
    if (catalogue.empty()) {
        for (const std::string& name : stringsIn(file))
            add(featureId(name), name);
    }
}

void FeatureNames::fillFrom(const FeatureNames& older) {
    for (const auto& [id, name] : older.m_names)
        add(id, name);
}

void FeatureNames::add(int64_t id, const std::string& name) {
    // No two features may have one label, so a name cannot be another's id.
    if (!name.empty() && !decimalId(name) && !m_names.contains(id) && m_ids.try_emplace(name, id).second)
        m_names.emplace(id, name);
}

std::string FeatureNames::labelOf(FeatureKey key, const std::string* nameInFile) const {
    if (nameInFile && !nameInFile->empty())
        return *nameInFile;
    const std::string suffix(key.isKeys ? keysSuffix : "");
    const auto found = m_names.find(key.id);
    if (found != m_names.end() && !(key.isKeys && m_ids.contains(found->second + suffix)))
        return found->second + suffix;
    return std::to_string(key.id) + suffix;
}

std::vector<FeatureKey> FeatureNames::keysOf(std::string_view label) const {
    std::vector<FeatureKey> keys{{murmurHash(label)}};
    const auto addMeanings = [&](std::string_view text, bool isKeys) {
        if (const auto found = m_ids.find(std::string(text)); found != m_ids.end())
            keys.push_back({found->second, isKeys});
        if (const auto id = decimalId(text))
            keys.push_back({*id, isKeys});
        keys.push_back({featureId(text), isKeys});
    };
    addMeanings(label, false);
    if (label.ends_with(keysSuffix))
        addMeanings(label.substr(0, label.size() - keysSuffix.size()), true);
    return keys;
}

} // namespace tg::twml
