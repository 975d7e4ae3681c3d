#include "core/formats/twml/feature_names.h"

#include "core/base/limits.h"
#include "core/text/json.h"

#include <QRegularExpression>
#include <QTextStream>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <sstream>

namespace tg::twml {
namespace {

void requireNesting(int depth) {
    if (depth > limits::nesting)
        fail(ErrorKind::OverLimit, "its nesting is over the limit of {}", limits::nesting);
}

void addJson(const Json& value, QStringList& strings) {
    if (value.isString())
        strings.push_back(QString::fromUtf8(QByteArrayView(value.text())));
    for (const Json& item : value.items()) {
        if (value.isObject())
            strings.push_back(QString::fromUtf8(QByteArrayView(item.key())));
        addJson(item, strings);
    }
}

/// Takes events, since a tree would expand each alias again.
struct YamlScalars final : YAML::EventHandler {
    using Mark = const YAML::Mark&;
    using Text = const std::string&;

    void OnScalar(Mark, Text, YAML::anchor_t, Text value) override {
        strings.push_back(QString::fromStdString(value));
    }
    void OnDocumentStart(Mark mark) override {
        // yaml-cpp finds endless empty documents at a stray comma.
        if (std::exchange(lastStart, mark.pos) == mark.pos)
            throw YAML::ParserException(mark, "unexpected character");
    }
    void OnDocumentEnd() override {}
    void OnNull(Mark, YAML::anchor_t) override {}
    void OnAlias(Mark, YAML::anchor_t) override {}
    void OnSequenceStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {
        requireNesting(++depth);
    }
    void OnSequenceEnd() override { --depth; }
    void OnMapStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {
        requireNesting(++depth);
    }
    void OnMapEnd() override { --depth; }

    QStringList strings;
    int lastStart = -1;
    int depth = 0;
};

void addLines(const QString& text, QStringList& strings) {
    static const QRegularExpression cell(QStringLiteral(R"([^,;\t"]+)"));
    static const QRegularExpression quoted(QStringLiteral(R"("(?:[^"\\]|\\.)*+")"));
    for (const QString& line : text.split(u'\n', Qt::SkipEmptyParts)) {
        strings.push_back(line);
        for (const auto& match : cell.globalMatch(line))
            strings.push_back(match.captured());
        for (const auto& match : quoted.globalMatch(line)) {
            if (const auto json = attempt([&] { return Json::parse(match.captured().toStdString(), "it"); }))
                addJson(*json, strings);
        }
    }
}

QStringList stringsInText(const QString& text) {
    QStringList strings;
    std::optional<int64_t> jsonErrorLine;
    try {
        if (const Json json = Json::parse(text.toStdString(), "it"); json.isArray() || json.isObject()) {
            addJson(json, strings);
            return strings;
        }
    } catch (const JsonSyntaxError& error) {
        jsonErrorLine = error.line;
    }
    // A list of names may or may not pass for YAML, so the text is taken both ways.
    YamlScalars scalars;
    std::istringstream stream(text.toStdString());
    try {
        for (YAML::Parser parser(stream); parser.HandleNextDocument(scalars);) {
        }
    } catch (const YAML::Exception& error) {
        static const QRegularExpression likeJson(QStringLiteral(R"(\A\s*(\{|\[\s*["{\[]))"));
        static const QRegularExpression likeYaml(QStringLiteral(R"(:\s*\n\s+\S+: )"));
        const bool isJson = text.contains(likeJson);
        if (isJson && jsonErrorLine)
            fail(ErrorKind::Damaged, "it is neither JSON nor YAML: the syntax is wrong on line {}",
                 *jsonErrorLine);
        if (isJson || text.contains(likeYaml))
            fail(ErrorKind::Damaged, "it is neither JSON nor YAML: {} on line {}", error.msg,
                 1 + error.mark.line);
    }
    addLines(text, scalars.strings);
    return scalars.strings;
}

} // namespace

std::vector<std::string> stringsIn(std::string_view file) {
    QString text = QTextStream(QByteArray(file.data(), std::ssize(file))).readAll();
    if (text.contains(QChar::Null) || text.contains(QChar::ReplacementCharacter))
        fail(ErrorKind::Unsupported, "it is not text in UTF-8; names come from JSON, YAML or a list");
    text.replace(QStringLiteral("\r\n"), QStringLiteral("\n")).replace(u'\r', u'\n');

    std::vector<std::string> strings;
    for (const QString& string : stringsInText(text)) {
        strings.push_back(string.toStdString());
        // A wrong guess matches no id, so the tidy spelling is tried as well.
        if (const QString tidy = string.trimmed().normalized(QString::NormalizationForm_C); tidy != string)
            strings.push_back(tidy.toStdString());
    }
    return strings;
}

} // namespace tg::twml
