#include "core/samples/curation/index_list.h"

#include "core/text/json.h"
#include "core/text/json_text.h"

#include <QByteArray>
#include <fmt/format.h>

#include <charconv>
#include <cmath>

namespace tg {
namespace {

class IndexListReader {
public:
    IndexListReader(std::string_view text, const std::vector<SplitSize>& splits)
        : m_rest(text), m_splits(splits), m_next(splits.size()) {}

    std::vector<SampleRef> read() {
        if (m_rest.find("...") != std::string::npos || m_rest.find("…") != std::string::npos)
            fail(ErrorKind::Usage,
                 "the list was cut short with '...' when it was printed; print its .tolist()");
        if (m_rest.find_first_of("[({") == std::string::npos)
            requireOneColumn();
        for (skipSpaces(); !m_rest.empty(); skipSpaces())
            readNext();
        if (m_depth != 0)
            fail(ErrorKind::Usage, "the list's brackets do not pair up, so a part of it may be missing");
        if (m_samples.empty())
            fail(ErrorKind::Usage, "the text has no index");
        return std::move(m_samples);
    }

private:
    static constexpr std::string_view spaces = " \t\r\n";
    static constexpr std::string_view wordEnds = " \t\r\n,;:=[](){}'\"";

    static bool isLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

    static std::string_view trimmed(std::string_view text) {
        text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
        return text.substr(0, text.find_last_not_of(spaces) + 1);
    }

    void skipSpaces() { m_rest.remove_prefix(std::min(m_rest.find_first_not_of(spaces), m_rest.size())); }

    std::string_view take(size_t count) {
        const std::string_view taken = m_rest.substr(0, count);
        m_rest.remove_prefix(taken.size());
        return taken;
    }

    /// Otherwise a row's number, or the thousands of "1,234", would pass for an index. It drops a heading.
    void requireOneColumn() {
        m_rest = trimmed(m_rest);
        const size_t firstEnd = m_rest.find('\n');
        if (firstEnd == std::string::npos)
            return;
        if (isLetter(m_rest.front()) && m_rest.substr(0, firstEnd).find(':') == std::string::npos)
            take(firstEnd);
        for (std::string_view lines = m_rest; !lines.empty();) {
            const size_t end = std::min(lines.find('\n'), lines.size() - 1) + 1;
            const std::string_view line = trimmed(lines.substr(0, end));
            if (line.find_first_of(" \t,;") < line.size() - 1)
                fail(ErrorKind::Usage,
                     "the line {} has more than one number; copy one column, without commas", quote(line));
            lines.remove_prefix(end);
        }
    }

    static std::string quote(std::string_view text) {
        constexpr size_t longest = 40;
        return inQuotes(text.substr(0, longest)) + (text.size() > longest ? "…" : "");
    }

    void readNext() {
        const char first = m_rest.front();
        if (first == '"' || first == '\'')
            return readWord(takeQuoted(), true);
        if (wordEnds.find(first) == std::string::npos)
            return readWord(std::string(take(m_rest.find_first_of(wordEnds))), false);
        take(1);
        if (first == '[' || first == '(' || first == '{') {
            ++m_depth;
        } else if (first == ']' || first == ')' || first == '}') {
            if (--m_depth < 0)
                m_rest = {};
            m_split = m_depth <= m_splitDepth ? 0 : m_split;
        } else if (first == ':' || first == '=') {
            fail(ErrorKind::Usage, "'{}' has no place in a list of indices", first);
        }
    }

    std::string takeQuoted() {
        size_t end = 1;
        while (end < m_rest.size() && m_rest[end] != m_rest.front())
            end += m_rest[end] == '\\' ? 2 : 1;
        if (end >= m_rest.size())
            fail(ErrorKind::Usage, "the quotes of {} are never closed", quote(m_rest));
        const std::string_view quoted = take(end + 1);
        const auto json = attempt([&] { return std::string(Json::parse(quoted, "a name").string()); });
        return json ? *json : std::string(quoted.substr(1, end - 1));
    }

    void readWord(const std::string& word, bool isQuoted) {
        skipSpaces();
        if (m_rest.starts_with(':')) {
            take(1);
            return enterSplit(
                isQuoted ? word
                         : QByteArray::fromPercentEncoding(QByteArray::fromStdString(word)).toStdString());
        }
        if (word == "--only" || word == "--select")
            take(m_rest.starts_with('=') ? 1 : 0);
        else if (isQuoted || !isLetter(word.front()))
            add(word);
        else if (m_rest.starts_with('='))
            skipSetting();
        else if (!m_rest.starts_with('(')) // As in "array(" and "np.int64(".
            fail(ErrorKind::Usage, "{} is not an index", quote(word));
        else if (word.ends_with("range") || word == "slice" || word == "RangeIndex" || word == "torch.Size")
            fail(ErrorKind::Usage, "{} does not list indices; print them as a list", quote(word));
    }

    /// Such as dtype=int32, device='cuda:0' or shape=(3,). Outside brackets, it names the list.
    void skipSetting() {
        take(1);
        skipSpaces();
        if (m_depth == 0)
            return;
        if (m_rest.starts_with('"') || m_rest.starts_with('\''))
            takeQuoted();
        else if (m_rest.starts_with('('))
            take(m_rest.find(')') + 1);
        else
            take(m_rest.find_first_of(wordEnds));
    }

    void enterSplit(const std::string& name) {
        m_split = std::ranges::find(m_splits, name, &SplitSize::name) - m_splits.begin();
        m_splitDepth = m_depth;
        if (m_split == m_splits.size())
            fail(ErrorKind::Usage, "there is no split {}", quote(name));
    }

    /// Floats too, as np.savetxt writes whole numbers so.
    static std::optional<int64_t> wholeNumber(std::string_view text) {
        double value = 0;
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
        const bool isWhole = error == std::errc() && end == text.data() + text.size() &&
                             std::abs(value) < 0x1p53 && value == std::floor(value);
        return isWhole ? std::optional(static_cast<int64_t>(value)) : std::nullopt;
    }

    void add(std::string_view word) {
        const size_t dash = wholeNumber(word) ? std::string::npos : word.find('-');
        const std::optional<int64_t> first = wholeNumber(word.substr(0, dash));
        const std::optional<int64_t> last = wholeNumber(word.substr(dash + 1));
        if (!first || !last || *last < *first)
            fail(ErrorKind::Usage, "{} is not an index", quote(word));
        const SplitSize& split = m_splits[m_split];
        if (*first < 0 || *last >= split.count)
            fail(ErrorKind::Usage, "there is no sample {}, as the indices{} are from 0 to {}",
                 *first < 0 ? *first : *last, m_splits.size() > 1 ? " of " + inQuotes(split.name) : "",
                 split.count - 1);
        std::vector<int32_t>& skips = m_next[m_split];
        skips.resize(split.count + 1);
        for (int64_t index = firstFree(skips, *first); index <= *last; index = firstFree(skips, index)) {
            m_samples.push_back({m_split, index});
            skips[index] = 1;
        }
        m_split = m_depth <= m_splitDepth ? 0 : m_split;
    }

    /// It shortens the way for the next, so that ranges which overlap cost no more than their text.
    static int64_t firstFree(std::vector<int32_t>& skips, int64_t index) {
        for (; skips[index] != 0; index += skips[index])
            skips[index] += skips[index + skips[index]];
        return index;
    }

    std::string_view m_rest;
    const std::vector<SplitSize>& m_splits;
    /// For each sample of each split: 0 if it has not been listed, or else how many from it on have been.
    std::vector<std::vector<int32_t>> m_next;
    std::vector<SampleRef> m_samples;
    int64_t m_depth = 0;
    size_t m_split = 0;
    /// That at which the split was named.
    int64_t m_splitDepth = 0;
};

} // namespace

std::string indexListOf(const std::vector<SampleRef>& samples, const std::vector<SplitSize>& splits) {
    std::vector<std::vector<int64_t>> indices(splits.size());
    for (const SampleRef& sample : samples)
        indices[sample.split].push_back(sample.index);
    const auto listOf = [&](size_t split) { return fmt::format("[{}]", fmt::join(indices[split], ", ")); };
    if (indices.front().size() == samples.size())
        return listOf(0);
    JsonMembers lists;
    for (size_t split = 0; split < splits.size(); ++split) {
        if (!indices[split].empty())
            lists.emplace_back(splits[split].name, listOf(split));
    }
    return jsonObject(lists);
}

std::vector<SampleRef> parseIndexList(std::string_view text, const std::vector<SplitSize>& splits) {
    for (const SplitSize& split : splits) {
        if (split.count >= INT32_MAX)
            fail(ErrorKind::OverLimit, "{} has too many samples to be listed", inQuotes(split.name));
    }
    return IndexListReader(text, splits).read();
}

} // namespace tg
