#include "core/formats/twml/feature_names.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>
#include <QTextStream>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <sstream>

namespace tg::twml {
namespace {

using Strings = std::vector<std::string>;

void addJson(const QJsonValue& value, Strings& strings) {
    if (value.isString())
        strings.push_back(value.toString().toStdString());
    for (const auto& item : value.toArray())
        addJson(item, strings);
    const QJsonObject object = value.toObject();
    for (auto member = object.begin(); member != object.end(); ++member) {
        strings.push_back(member.key().toStdString());
        addJson(member.value(), strings);
    }
}

/// Takes events, since a tree would expand each alias again.
struct YamlScalars final : YAML::EventHandler {
    using Mark = const YAML::Mark&;
    using Text = const std::string&;

    void OnScalar(Mark, Text, YAML::anchor_t, Text value) override { strings.push_back(value); }
    void OnDocumentStart(Mark mark) override {
        // yaml-cpp finds endless empty documents at a stray comma.
        if (std::exchange(lastStart, mark.pos) == mark.pos)
            throw YAML::ParserException(mark, "unexpected character");
    }
    void OnDocumentEnd() override {}
    void OnNull(Mark, YAML::anchor_t) override {}
    void OnAlias(Mark, YAML::anchor_t) override {}
    void OnSequenceStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
    void OnSequenceEnd() override {}
    void OnMapStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
    void OnMapEnd() override {}

    Strings strings;
    int lastStart = -1;
};

void addLines(const QString& text, Strings& strings) {
    static const QRegularExpression lineEnd(QStringLiteral("[\r\n]"));
    static const QRegularExpression cell(QStringLiteral(R"([^,;\t"]+)"));
    for (const QString& line : text.split(lineEnd, Qt::SkipEmptyParts)) {
        strings.push_back(line.toStdString());
        strings.push_back(line.trimmed().toStdString());
        for (const auto& match : cell.globalMatch(line))
            strings.push_back(match.captured().trimmed().toStdString());
    }
}

} // namespace

Strings stringsIn(std::string_view file) {
    const QString text = QTextStream(QByteArray(file.data(), std::ssize(file))).readAll();
    if (text.contains(QChar::Null) || text.contains(QChar::ReplacementCharacter))
        fail(ErrorKind::Unsupported, "it is not text in UTF-8; names come from JSON, YAML or a list");
    const QByteArray utf8 = text.toUtf8();

    Strings strings;
    if (const auto json = QJsonDocument::fromJson(utf8); !json.isNull()) {
        addJson(json.isArray() ? QJsonValue(json.array()) : QJsonValue(json.object()), strings);
        return strings;
    }
    // A list of names may or may not pass for YAML, so the text is taken both ways.
    YamlScalars scalars;
    std::istringstream stream(utf8.toStdString());
    try {
        for (YAML::Parser parser(stream); parser.HandleNextDocument(scalars);) {
        }
    } catch (const YAML::Exception& error) {
        static const QRegularExpression structured(QStringLiteral(R"(\A\s*(\{|\[\s*["{\[])|:\s*\n\s+\S+: )"));
        if (text.contains(structured))
            fail(ErrorKind::Damaged, "it is neither JSON nor YAML: {} on line {}", error.msg, error.mark.line + 1);
    }
    strings = std::move(scalars.strings);
    addLines(text, strings);
    return strings;
}

} // namespace tg::twml
