#include "ui/features/compare/compare_flags.h"

#include "core/io/http/credentials.h"
#include "core/text/text.h"

#include <QCommandLineParser>

#include <cmath>

namespace tg::ui {

void declareCompareOptions(QCommandLineParser& parser) {
    parser.addOptions({
        {"compare", "Compare the first source, as A, with this one, as B.", "SOURCE"},
        {"compare-array", "Compare only --array, with this array of B.", "NAME"},
        {"ignore-prefix", "Pair names that are equal without it. It may be repeated.", "TEXT"},
        {"atol", "Values differ if |a - b| > atol + rtol * |b| (default: 0).", "X"},
        {"rtol", "See --atol (default: 0).", "X"},
    });
}

std::optional<CompareRequest> comparisonFrom(const QCommandLineParser& parser) {
    if (!parser.isSet("compare")) {
        for (const char* option : {"compare-array", "ignore-prefix", "atol", "rtol"}) {
            if (parser.isSet(option))
                fail(ErrorKind::Usage, "--{} needs --compare", option);
        }
        return std::nullopt;
    }
    if (parser.positionalArguments().isEmpty())
        fail(ErrorKind::Usage, "--compare needs a source to compare with, as in: A --compare B");
    CompareRequest request;
    auto& [a, b] = request.sides;
    a.location = OpenSources::normalised(parser.positionalArguments().first());
    b.location = OpenSources::normalised(parser.value("compare"));
    if (parser.isSet("compare-array"))
        b.array = parser.value("compare-array").toStdString();
    if (b.array && parser.isSet("array"))
        a.array = parser.value("array").toStdString();
    for (const QString& prefix : parser.values("ignore-prefix"))
        request.prefixes.push_back(prefix.toStdString());
    const auto numberOf = [&](const char* option) {
        bool isNumber = true;
        const double value = parser.isSet(option) ? parser.value(option).toDouble(&isNumber) : 0;
        return isNumber ? value : NAN;
    };
    request.tolerance = {numberOf("atol"), numberOf("rtol")};
    validateTolerance(request.tolerance);
    return request;
}

QStringList argumentsFor(const Comparer& comparer) {
    const auto& [sides, prefixes, tolerance] = comparer.request();
    QStringList words;
    const auto add = [&](const char* option, const std::string& value) {
        words << QString::fromStdString(fmt::format("--{}={}", option, value));
    };
    add("compare", http::withoutSecrets(sides[1].location.toStdString()));
    if ((sides[0].array || sides[1].array) && !comparer.pairing()->pairs.empty())
        add("compare-array", comparer.pairing()->pairs.front().b->name);
    for (const std::string& prefix : prefixes)
        add("ignore-prefix", prefix);
    const auto [absolute, relative] = tolerance;
    if (absolute > 0)
        add("atol", formatFloat(absolute));
    if (relative > 0)
        add("rtol", formatFloat(relative));
    return words;
}

} // namespace tg::ui
