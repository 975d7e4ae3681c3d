#include "core/samples/curation/sample_printer.h"

#include "core/array/convert.h"
#include "core/base/limits.h"
#include "core/engine/pictures.h"
#include "core/samples/samples.h"
#include "core/work/runtime.h"

#include <xxhash.h>

#include <cmath>
#include <unordered_set>

namespace tg {
namespace {

uint64_t chained(uint64_t hash, std::string_view bytes) {
    return XXH3_64bits_withSeed(bytes.data(), bytes.size(), hash);
}

template <typename Number> uint64_t chainedNumber(uint64_t hash, Number number) {
    return XXH3_64bits_withSeed(&number, sizeof(number), hash);
}

uint64_t chainedAsMissing(uint64_t hash) {
    return chained(~hash, {});
}

uint64_t keyOfPrint(const SamplePrint& print) {
    return chainedNumber(print.content, print.path);
}

/// A guess, for strings, lists and pictures.
int64_t bytesOfSample(const Array& array) {
    const int64_t each = array.dtype == DType::String ? 64 : dtypeSize(array.dtype);
    return array.pictures() ? 8 * KiB : array.items() ? KiB : checkedMultiply(sampleValues(array), each);
}

/// Values count one by one where some may be missing. In a table, whose dtypes may be guessed from its text
/// and change as it grows, a number counts as a double if that holds it.
uint64_t chainedValues(uint64_t hash, const Block& block, int64_t first, int64_t count, bool isInTable) {
    const bool isText = block.dtype == DType::String;
    const int64_t size = isText ? 0 : dtypeSize(block.dtype);
    const std::string_view bytes = block.data.text();
    if (!isText && !isInTable && block.validity.size() == 0)
        return chained(hash, bytes.substr(first * size, count * size));
    const DTypeKind kind = dtypeKind(block.dtype);
    const bool isReal = kind == DTypeKind::Signed || kind == DTypeKind::Unsigned || kind == DTypeKind::Float;
    for (int64_t at = first; at < first + count; ++at) {
        double value = NAN;
        if (isReal && isInTable)
            toDoubles(block.dtype, block.data.data() + at * size, {&value, 1});
        hash = block.isMissing(at)        ? chainedAsMissing(hash)
               : isText                   ? chained(hash, block.stringAt(at))
               : std::abs(value) < 0x1p53 ? chainedNumber(hash, value)
                                          : chained(hash, bytes.substr(at * size, size));
    }
    return hash;
}

void chainPictures(const Array& pictures, std::span<const int64_t> indices, std::span<uint64_t> hashes,
                   bool isRemote, Job& job) {
    forEachPictureFile(pictures, indices, job, [&](int64_t place, const Result<Bytes>& file) {
        // A file that is missing or damaged is often what is being excluded, but a server may answer later.
        if (!file && (file.error().isInterruption() || file.error().kind() == ErrorKind::Changed ||
                      (isRemote && file.error().kind() == ErrorKind::Io)))
            throw file.error();
        hashes[place] = file ? chained(hashes[place], file->text()) : chainedAsMissing(hashes[place]);
    });
}

/// Adds the samples at `indices`, which rise, to `hashes`.
void chainSamples(const Array& array, std::span<const int64_t> indices, std::span<uint64_t> hashes,
                  bool isInTable, Job& job) {
    const Bytes marks = array.validity ? readSamples(*array.validity, indices, job).data : Bytes();
    if (const Items* lists = array.items()) {
        for (size_t first = 0, end = 0; first < indices.size(); first = end) {
            for (end = first + 1; end < indices.size() && indices[end] == indices[end - 1] + 1;)
                ++end;
            const Range run{indices[first], 1, static_cast<int64_t>(end - first)};
            for (size_t place = first; const Block& list : lists->read(run, job)) {
                hashes[place] = marks.size() > 0 && marks.data()[place] == 0
                                    ? chainedAsMissing(hashes[place])
                                    : chainedValues(hashes[place], list, 0, list.count(), true);
                ++place;
            }
        }
        return;
    }
    Array stored = array;
    stored.validity = nullptr;
    Block block = readSamples(stored, indices, job);
    block.validity = marks;
    const int64_t values = sampleValues(array);
    for (int64_t place = 0; place < std::ssize(indices); ++place)
        hashes[place] = chainedValues(hashes[place], block, place * values, values, isInTable);
}

/// So that --raw changes no print.
ArrayPtr asStored(const ArrayPtr& array) {
    const bool hasOwnRows =
        array->raw && !array->raw->shape.empty() && array->raw->shape[0] == array->shape[0];
    return hasOwnRows && !array->pictures() ? array->raw : array;
}

} // namespace

SamplePrinter::SamplePrinter(const ArrayPtr& array, std::vector<std::string> columns, bool isRemote)
    : m_count(array->shape.empty() ? 0 : array->shape[0]), m_columns(std::move(columns)),
      m_isRemote(isRemote) {
    constexpr int64_t mostEditable = 50'000'000;
    if (const Error* problem = array->problem())
        throw problem->within(array->place());
    if (m_count == 0 || m_count > mostEditable)
        fail(ErrorKind::OverLimit, "{} has {}", array->place(), formatCount(m_count, "sample"));
    if (array->table() ? m_columns.empty() : !m_columns.empty())
        fail(ErrorKind::Usage, "{} is of another kind than it was", array->place());
    std::map<std::string_view, ArrayPtr> byName;
    if (const Table* table = array->table()) {
        for (const auto& [name, values] : table->columns)
            byName.emplace(name, values->problem() || values->table() ? nullptr : values);
    } else {
        m_parts = {asStored(array)};
        m_pathColumn = array->pictures() ? array->pictures()->paths : nullptr;
    }
    for (const std::string& name : m_columns) {
        if (!byName[name])
            fail(ErrorKind::Usage, "{} no longer has the column {}", array->place(), inQuotes(name));
        m_parts.push_back(asStored(byName[name]));
    }
    int64_t bytes = 1;
    for (const ArrayPtr& part : m_parts)
        bytes = checkedAdd(bytes, bytesOfSample(*part));
    m_allowance = (isRemote || !array->readWarning.empty() ? 16 * MiB : GiB) / bytes;
}

std::vector<std::string> SamplePrinter::columnsOf(const Array& array) {
    std::vector<std::string> names;
    if (const Table* table = array.table()) {
        for (const auto& [name, values] : table->columns) {
            if (!values->problem() && !values->table())
                names.push_back(name);
        }
    }
    return names;
}

void SamplePrinter::read(std::vector<int64_t> indices, Job& job) {
    m_contents.resize(m_count);
    std::erase_if(indices, [&](int64_t index) { return m_contents[index] != 0; });
    if (!std::ranges::is_sorted(indices))
        std::ranges::sort(indices);
    int64_t widest = 8;
    for (const ArrayPtr& part : m_parts)
        widest = std::max(widest, bytesOfSample(*part));
    const size_t batch = std::max<int64_t>(1, std::min(job.runtime().memoryBudget() / 16, 8 * MiB) / widest);
    job.expect(std::ssize(indices));
    for (size_t first = 0; first < indices.size(); first += batch) {
        const auto some = std::span(indices).subspan(first, std::min(batch, indices.size() - first));
        std::vector<uint64_t> hashes(some.size());
        for (const ArrayPtr& part : m_parts) {
            job.checkCancelled();
            if (part->pictures())
                chainPictures(*part, some, hashes, m_isRemote, job);
            else
                chainSamples(*part, some, hashes, !m_columns.empty(), job);
        }
        for (size_t place = 0; place < some.size(); ++place)
            m_contents[some[place]] = std::max<uint64_t>(hashes[place], 1);
        job.advance(m_parts.front()->pictures() ? 0 : std::ssize(some));
    }
}

void SamplePrinter::readPaths(Job& job) {
    constexpr int64_t batch = 65'536;
    while (m_pathColumn && std::ssize(m_paths) < m_count) {
        job.checkCancelled();
        std::vector<int64_t> indices(std::min(batch, m_count - std::ssize(m_paths)));
        std::iota(indices.begin(), indices.end(), std::ssize(m_paths));
        std::vector<uint64_t> hashes(indices.size());
        chainSamples(*m_pathColumn, indices, hashes, true, job);
        for (const uint64_t hash : hashes)
            m_paths.push_back(static_cast<uint32_t>(hash));
    }
}

SamplePrint SamplePrinter::printAt(int64_t index) const {
    return {m_contents[index], m_pathColumn ? m_paths[index] : 0};
}

std::vector<int64_t> SamplePrinter::candidatesFor(const std::vector<SamplePrint>& prints) const {
    std::unordered_set<uint32_t> paths;
    for (const SamplePrint& print : prints)
        paths.insert(print.path);
    std::vector<int64_t> candidates;
    for (int64_t index = 0; index < m_count && !paths.empty(); ++index) {
        if (!m_pathColumn || paths.contains(m_paths[index]))
            candidates.push_back(index);
    }
    return candidates;
}

SamplePrinter::Tally SamplePrinter::tally(const std::vector<SamplePrint>& prints,
                                          const std::vector<int64_t>& candidates, int64_t bound, Job& job) {
    read(candidates, job);
    Tally all(prints.size());
    for (const SamplePrint& print : prints)
        all[keyOfPrint(print)];
    for (const int64_t index : candidates) {
        const auto found = all.find(keyOfPrint(printAt(index)));
        if (found == all.end())
            continue;
        Copies& copies = found->second;
        copies.last = index;
        ++copies.count;
        if (index >= bound)
            continue;
        copies.indices = chainedNumber(copies.indices, index);
        copies.hash = copies.count == 1
                          ? SamplePrint::unique
                          : std::max(static_cast<uint32_t>(copies.indices), SamplePrint::unique + 1);
    }
    return all;
}

std::vector<SamplePrint> SamplePrinter::printsOf(const std::vector<int64_t>& indices, Job& job) {
    const std::scoped_lock lock(m_mutex);
    readPaths(job);
    read(indices, job);
    std::vector<SamplePrint> prints;
    prints.reserve(indices.size());
    for (const int64_t index : indices)
        prints.push_back(printAt(index));
    const std::vector<int64_t> candidates = candidatesFor(prints);
    if (std::ranges::count_if(candidates, [&](int64_t index) { return m_contents[index] == 0; }) >
        m_allowance)
        return prints;
    const Tally all = tally(prints, candidates, m_count, job);
    for (SamplePrint& print : prints)
        print.copies = all.at(keyOfPrint(print)).hash;
    return prints;
}

std::vector<int64_t> SamplePrinter::find(const std::vector<SavedSample>& samples, int64_t formerCount,
                                         Job& job) {
    const std::scoped_lock lock(m_mutex);
    std::vector<int64_t> indices;
    std::vector<SamplePrint> counted;
    for (const auto& [index, print] : samples) {
        if (print && print->copies != SamplePrint::uncounted)
            counted.push_back(*print);
        else if (print && index < m_count)
            indices.push_back(index);
    }
    readPaths(job);
    const Tally all = tally(counted, candidatesFor(counted), formerCount, job);
    read(std::move(indices), job);
    const auto placeOf = [&](int64_t index, const SamplePrint& print) {
        const bool isThere = index < m_count && keyOfPrint(printAt(index)) == keyOfPrint(print);
        // Once samples have been taken out, a copy may have moved up into its place.
        if (print.copies == SamplePrint::uncounted)
            return isThere && m_count >= formerCount ? index : noSample;
        const Copies& copies = all.at(keyOfPrint(print));
        if (isThere && copies.hash == print.copies)
            return index;
        // If it had copies, the one that is left may be any of them.
        return print.copies == SamplePrint::unique && copies.count == 1 ? copies.last : noSample;
    };
    std::vector<int64_t> places;
    places.reserve(samples.size());
    for (const auto& [index, print] : samples)
        places.push_back(print ? placeOf(index, *print) : noSample);
    return places;
}

} // namespace tg
