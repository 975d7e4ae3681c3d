#include "core/analysis/neighbours/vectors.h"

#include "core/array/convert.h"
#include "core/engine/missing_values.h"
#include "core/io/bytes/byte_source.h"
#include "core/io/pictures/resize.h"
#include "core/work/job.h"

#include <cmath>

namespace tg {
namespace {

constexpr PictureSize pictureSide{16, 16};
constexpr int64_t pictureWidth = pictureSide.height * pictureSide.width * 3;

void describePicture(const Bytes& file, std::span<double> out, Job& job) {
    const Block upright =
        decodeUpright(file, job, PictureSize{4 * pictureSide.height, 4 * pictureSide.width});
    const Block small = resized(upright, pictureSide);
    const int64_t channels = small.shape[2];
    const double factor = upright.dtype == DType::UInt16 ? 1 / 257.0 : 1;
    for (int64_t i = 0; i < pictureWidth; ++i)
        out[i] = std::round(small.values<float>()[i / 3 * channels + (channels > 1 ? i % 3 : 0)] * factor);
}

} // namespace

bool Vectors::suits(const Array& array) {
    return array.pictures() || (!array.problem() && !array.items() && !array.table() &&
                                array.shape.size() > 1 && dtypeKind(array.dtype) <= DTypeKind::Float &&
                                elementCount({array.shape.begin() + 1, array.shape.end()}) > 0);
}

Vectors::Vectors(ArrayPtr array) : m_array(std::move(array)) {
    if (const Error* problem = m_array->problem())
        throw problem->within(m_array->place());
    if (!suits(*m_array))
        fail(ErrorKind::Usage, "{} is {} {}, but pictures or rows of real numbers are needed",
             m_array->place(), m_array->typeName(), formatShape(m_array->shape));
    m_width =
        m_array->pictures() ? pictureWidth : elementCount({m_array->shape.begin() + 1, m_array->shape.end()});
    if (constexpr int64_t widest = 1 << 20; m_width > widest)
        fail(ErrorKind::OverLimit, "a sample of {} has {} values, over the limit of {}", m_array->place(),
             formatCount(m_width), formatCount(widest));
}

Vectors::Run Vectors::read(int64_t first, int64_t count, Job& job) const {
    Run run{0, first, count, m_width, std::vector<double>(count * m_width, NAN)};
    if (const PictureFiles* pictures = m_array->pictures()) {
        for (int64_t i = 0; i < count; ++i) {
            job.checkCancelled();
            if (const Result<Bytes> file = pictures->read(std::array{first + i}, job).at(0))
                attempt([&] {
                    describePicture(*file, std::span(run.values).subspan(i * m_width, m_width), job);
                });
        }
        return run;
    }
    Box box = wholeBox(m_array->shape);
    box[0] = {first, 1, count};
    const Block block = readWithValidity(*m_array, box, job);
    toDoubles(block.dtype, block.data.data(), run.values);
    for (int64_t i = 0; i < block.validity.size(); ++i)
        run.values[i] = block.isMissing(i) ? NAN : run.values[i];
    return run;
}

void Vectors::forEachRun(Job& job, const std::function<void(const Run&)>& visit) const {
    const AxisCuts runs = AxisCuts::every(
        m_array->pictures() ? 16 : std::clamp<int64_t>(256 * KiB / m_width, 1, 4096), count());
    // Two threads in one compressed stream would both inflate what lies before their runs.
    const auto* strided = std::get_if<Strided>(&m_array->layout);
    const bool readsTakeTurns = strided && strided->source->hints().sequential;
    Turnstile readers;
    job.expect(count());
    job.forEach(runs.parts(), [&](int64_t number) {
        Run run;
        const auto take = [&] { run = read(runs.begin(number), runs.end(number) - runs.begin(number), job); };
        readsTakeTurns ? readers.pass(number, job, take) : take();
        run.number = number;
        visit(run);
        job.advance(run.count);
    });
    verifyAfterReading(*m_array, wholeBox(m_array->shape), job);
}

Vectors Vectors::remembered(Job& job) const {
    if (!m_array->pictures())
        return *this;
    const Shape shape{count(), m_width};
    Bytes levels = Bytes::allocate(elementCount(shape));
    Bytes marks = Bytes::allocate(count());
    forEachRun(job, [&](const Run& run) {
        for (int64_t i = 0; i < run.count; ++i) {
            const bool isUsable = allFinite(run.at(i));
            marks.writable()[run.first + i] = isUsable ? 1 : 0;
            std::ranges::transform(
                run.at(i), levels.writable().begin() + (run.first + i) * m_width, [&](double value) {
                    return static_cast<uint8_t>(isUsable ? std::clamp(value, 0.0, 255.0) : 0);
                });
        }
    });
    Array kept{
        .name = m_array->name, .shape = shape, .layout = Strided{memorySource(levels), 0, {m_width, 1}}};
    kept.validity = std::make_shared<const Array>(
        Array{.dtype = DType::Bool, .shape = shape, .layout = Strided{memorySource(marks), 0, {1, 0}}});
    return Vectors(std::make_shared<const Array>(std::move(kept)));
}

bool allFinite(std::span<const double> values) {
    return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

} // namespace tg
