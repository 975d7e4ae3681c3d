#pragma once

#include "core/formats/twml/record.h"

#include <unordered_map>

namespace tg::twml {

/// The first word of MurmurHash3_x64_128.
int64_t murmurHash(std::string_view bytes);
/// twml's id for a name in UTF-8.
int64_t featureId(std::string_view name);

/// Names that features may have. Those whose ids do not occur in the data do no harm.
class FeatureNames {
public:
    /// Takes every string and key of JSON or YAML, every line and cell of other text, or the entries
    /// of a FeatureMetaInfoList.
    void read(std::string_view file);
    /// Takes the names of `older` for the ids that have none here.
    void fillFrom(const FeatureNames& older);

    /// The name that the file itself gives, else one of these, else the id in decimal.
    std::string labelOf(FeatureKey key, const std::string* nameInFile) const;
    /// Every key that `label` may stand for, the likeliest first. A name need not be known here.
    std::vector<FeatureKey> keysOf(std::string_view label) const;

private:
    void add(int64_t id, const std::string& name);

    std::unordered_map<int64_t, std::string> m_names;
    std::unordered_map<std::string, int64_t> m_ids;
};

/// The strings in a JSON, YAML or plain text that might be names. Throws if it is none of those.
std::vector<std::string> stringsIn(std::string_view file);

} // namespace tg::twml
