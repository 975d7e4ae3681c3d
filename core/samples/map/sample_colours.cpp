#include "core/samples/map/sample_colours.h"

#include "core/engine/slicer.h"
#include "core/render/colours/colour_map.h"
#include "core/samples/map/numeric_columns.h"
#include "core/samples/table/sample_table.h"

#include <cmath>

namespace tg {
namespace {

SampleColours coloursOfLabels(const Array& column, Job& job) {
    LabelNumbers numbers;
    std::vector<int32_t> places = readLabels(column, numbers, job);
    std::vector<int32_t> placeOf(numbers.size());
    std::vector<SampleClass> classes;
    for (const auto& [label, number] : numbers) {
        placeOf[number] = static_cast<int32_t>(classes.size());
        SampleClass& own = classes.emplace_back(classOf(label, std::ssize(classes)));
        if (own.isMissing || !own.isNumber)
            continue;
        if (column.dtype == DType::Bool)
            own.name = own.target != 0 ? "True" : "False";
        if (column.categories && column.categories->contains(own.target))
            own.name = column.categories->at(own.target);
    }
    for (int32_t& place : places)
        place = placeOf[place];
    // So that True has one colour, even if all are.
    std::vector<SampleClass> usual;
    for (int64_t truth = 0; truth < 2 && column.dtype == DType::Bool; ++truth)
        usual.push_back(classOf(truth, truth));
    return coloursOfClasses(places, classes, usual);
}

/// A long tail, as losses have, would leave one colour for all the rest. Nothing if no number is finite.
std::optional<SampleColours::Range> rangeOfBulk(std::vector<double> numbers, DType dtype) {
    std::erase_if(numbers, [](double number) { return !std::isfinite(number); });
    if (numbers.empty())
        return std::nullopt;
    const auto [least, most] = std::ranges::minmax(numbers);
    const auto ranked = [&](size_t rank) {
        std::ranges::nth_element(numbers, numbers.begin() + static_cast<int64_t>(rank));
        return numbers[rank];
    };
    const size_t tail = numbers.size() / 50;
    const double low = ranked(tail);
    const double high = ranked(numbers.size() - 1 - tail);
    const bool clipsLow = low < high && low - least > high - low;
    const bool clipsHigh = low < high && most - high > high - low;
    return SampleColours::Range{clipsLow ? low : least, clipsHigh ? high : most, dtype, clipsLow, clipsHigh};
}

SampleColours coloursOfNumbers(const Array& column, Job& job) {
    std::vector<double> numbers;
    numbers.reserve(column.shape[0]);
    const AxisCuts runs = AxisCuts::every(256 * KiB, column.shape[0]);
    for (int64_t run = 0; run < runs.parts(); ++run) {
        job.checkCancelled();
        const std::vector<double> part =
            numbersOf(column, runs.begin(run), runs.end(run) - runs.begin(run), job);
        numbers.insert(numbers.end(), part.begin(), part.end());
    }
    verifyAfterReading(column, wholeBox(column.shape), job);
    const std::optional<SampleColours::Range> range = rangeOfBulk(numbers, column.dtype);
    const std::span<const Rgb> ramp = numberColours();
    const auto colourOf = [&](double number) {
        if (!std::isfinite(number))
            return std::isnan(number) ? nanColour : number > 0 ? plusInfColour : minusInfColour;
        const double span = range->high / 2 - range->low / 2;
        const double share = span > 0 ? std::clamp((number / 2 - range->low / 2) / span, 0.0, 1.0) : 0.5;
        return ramp[std::min(static_cast<size_t>(share * static_cast<double>(ramp.size())), ramp.size() - 1)];
    };
    SampleColours result{std::vector<Rgb>(numbers.size())};
    std::ranges::transform(numbers, result.colours.begin(), colourOf);
    const bool canBeNan = dtypeKind(column.dtype) == DTypeKind::Float;
    for (const auto& [name, colour] : {std::pair(canBeNan ? "NaN or missing" : "missing", nanColour),
                                       std::pair("+Inf", plusInfColour), std::pair("-Inf", minusInfColour)}) {
        if (std::ranges::find(result.colours, colour) != result.colours.end())
            result.legend.push_back({name, colour});
    }
    result.range = range;
    return result;
}

} // namespace

Rgb classColour(int64_t place) {
    constexpr std::array<Rgb, 12> first{0xff2b7bd0, 0xfff28a1e, 0xff2fa04a, 0xffd93636,
                                        0xff9163cf, 0xff9a6236, 0xfff08fc0, 0xffc4c01f,
                                        0xff22bfd0, 0xff0b6e66, 0xff93d97a, 0xff9db8f5};
    if (place < std::ssize(first))
        return first[place];
    // Hues a golden angle apart, at three brightnesses.
    const double hue = static_cast<double>(place) * 2.399963;
    const auto channel = [&](double offset) {
        return static_cast<uint8_t>(105 + static_cast<double>(place % 3) * 32 + 80 * std::cos(hue + offset));
    };
    return rgbOf(channel(0), channel(2.0944), channel(4.1888));
}

std::span<const Rgb> numberColours() {
    // Without its ends, which are lost on black and on white.
    return coloursOf(ColourMap::Viridis).subspan(36, 210);
}

SampleColours coloursOfClasses(std::span<const int32_t> classOf, const std::vector<SampleClass>& classes,
                               const std::vector<SampleClass>& usual) {
    std::unordered_map<std::string_view, int64_t> usualPlaces;
    for (const SampleClass& each : usual) {
        if (!each.isMissing)
            usualPlaces.try_emplace(each.label, std::ssize(usualPlaces));
    }
    std::vector<Rgb> byClass;
    for (int64_t next = std::ssize(usualPlaces); const SampleClass& each : classes) {
        const auto known = usualPlaces.find(each.label);
        byClass.push_back(each.isMissing ? nanColour
                                         : classColour(known != usualPlaces.end() ? known->second : next++));
    }
    SampleColours result{std::vector<Rgb>(classOf.size())};
    std::vector<uint8_t> occurs(classes.size());
    bool hasMissing = false;
    for (size_t sample = 0; sample < classOf.size(); ++sample) {
        const int32_t place = classOf[sample];
        result.colours[sample] = place >= 0 ? byClass[place] : nanColour;
        if (place < 0 || classes[place].isMissing)
            hasMissing = true;
        else
            occurs[place] = 1;
    }
    for (size_t place = 0; place < classes.size(); ++place) {
        if (occurs[place] != 0 && result.legend.size() < SampleColours::mostEntries)
            result.legend.push_back({classes[place].name, byClass[place]});
        else
            result.unlistedClasses += occurs[place];
    }
    if (hasMissing)
        result.legend.push_back({"missing", nanColour});
    return result;
}

bool canColour(const Array& column) {
    const DTypeKind kind = dtypeKind(column.dtype);
    return !column.items() && !column.table() && hasOneCellEach(column) && !column.isBinary &&
           (kind <= DTypeKind::Float || kind == DTypeKind::Time || column.dtype == DType::String);
}

SampleColours coloursOfColumn(const Array& column, Job& job) {
    if (const Error* problem = column.problem())
        throw problem->within(column.place());
    if (!canColour(column))
        fail(ErrorKind::Usage, "{} is {} {}, but a colour needs one number or text for each sample",
             column.place(), column.typeName(), formatShape(column.shape));
    const bool hasClasses = column.dtype == DType::Bool || column.dtype == DType::String || column.categories;
    return hasClasses ? coloursOfLabels(column, job) : coloursOfNumbers(column, job);
}

} // namespace tg
