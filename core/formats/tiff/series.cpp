#include "core/formats/tiff/series.h"

#include <unordered_set>

namespace tg::tiff {
namespace {

/// Gives each set of pages that are stored alike a series.
void addPlainSeries(std::vector<Series>& all, const std::vector<const Page*>& pages) {
    std::map<const PageFormat*, size_t> places;
    for (const Page* page : pages) {
        const auto [place, isNew] = places.try_emplace(page->format, all.size());
        (isNew ? all.emplace_back() : all[place->second]).pages.push_back(page);
    }
    for (const auto& [format, place] : places)
        all[place].dimensions = dimensionsAround(*format, {{'I', std::ssize(all[place].pages)}});
}

/// The series of the `number`th SubIFD of each page, if those are smaller copies.
std::optional<Series> levelOfSubIfds(const Series& full, size_t number) {
    Series level{.dimensions = full.dimensions, .convention = full.convention};
    for (const Page* page : full.pages) {
        if (number >= page->subIfds.size() ||
            page->subIfds[number]->format != full.pages[0]->subIfds[number]->format)
            return std::nullopt;
        level.pages.push_back(page->subIfds[number]);
    }
    const PageShape& large = full.format().shape;
    const PageShape& small = level.format().shape;
    const std::optional<AxisPlaces> places = placesOfAxes(full.format(), full.shape());
    if (full.isRun || !places || small == large || small[Planes] != large[Planes] ||
        small[Samples] != large[Samples])
        return std::nullopt;
    for (const PageAxis axis : {Depth, Rows, Columns}) {
        if (small[axis] > large[axis] || small[axis] == 0)
            return std::nullopt;
        if (const std::optional<size_t> place = (*places)[axis]) {
            level.dimensions[*place].length = small[axis];
            level.dimensions[*place].step *=
                static_cast<double>(large[axis]) / static_cast<double>(small[axis]);
        }
    }
    return level;
}

/// A chain that is broken may still lead to some of a run's planes.
bool isInRun(const Page& page, const Series& series) {
    if (!series.isRun || page.format != &series.format() || !page.start)
        return false;
    const int64_t distance = *page.start - *series.pages[0]->start;
    return distance >= 0 && distance / (page.format->bits / 8) < elementCount(series.shape());
}

bool isSmallerBy(int64_t factor, const Series& large, const Series& small) {
    const auto agrees = [&](const Dimension& a, const Dimension& b) {
        const bool isSpatial = a.code == 'X' || a.code == 'Y' || a.code == 'Z';
        return a.code == b.code && (isSpatial ? a.length >= factor && (b.length == a.length / factor ||
                                                                       b.length == divideUp(a.length, factor))
                                              : a.length == b.length);
    };
    return large.format().dtype() == small.format().dtype() && large.shape() != small.shape() &&
           std::ranges::equal(large.dimensions, small.dimensions, agrees);
}

/// Makes a series a level of an earlier one if it is a half, a third or a quarter of that one's last level.
void gatherPyramids(std::vector<Series>& all) {
    // Every pair is compared, and a file of so many series is no pyramid.
    if (all.size() > 1000)
        return;
    for (size_t top = 0; top < all.size(); ++top) {
        std::vector<int64_t> factors{2, 3, 4};
        for (size_t other = top + 1; other < all.size() && !all[top].pages[0]->isSubIfd; ++other) {
            if (!all[other].levels.empty() ||
                (!all[other].convention.empty() && !all[other].pages[0]->isReduced))
                continue;
            const Series& last = all[top].levels.empty() ? all[top] : all[top].levels.back();
            const auto factor = std::ranges::find_if(
                factors, [&](int64_t each) { return isSmallerBy(each, last, all[other]); });
            if (factor == factors.end())
                continue;
            factors = {*factor};
            all[top].levels.push_back(std::move(all[other]));
            all.erase(all.begin() + static_cast<ptrdiff_t>(other--));
        }
    }
}

} // namespace

Shape Series::shape() const {
    Shape lengths;
    std::ranges::transform(dimensions, std::back_inserter(lengths), &Dimension::length);
    return lengths;
}

std::optional<AxisPlaces> placesOfAxes(const PageFormat& format, const Shape& shape) {
    AxisPlaces places;
    size_t next = shape.size();
    for (size_t axis = places.size(); axis-- > 0;) {
        if (format.shape[axis] == 1)
            continue;
        while (next > 0 && shape[next - 1] == 1)
            --next;
        if (next == 0 || shape[next - 1] != format.shape[axis])
            return std::nullopt;
        places[axis] = --next;
    }
    return places;
}

std::vector<Dimension> dimensionsAround(const PageFormat& format, std::vector<Dimension> leading) {
    for (size_t axis = 0; axis < format.shape.size(); ++axis)
        leading.push_back({"SZYXS"[axis], format.shape[axis]});
    std::erase_if(leading,
                  [](const Dimension& one) { return one.length == 1 && one.code != 'Y' && one.code != 'X'; });
    return leading;
}

std::string SeriesSearch::description(const Page& page, bool (*isIt)(std::string_view)) {
    for (const Field& field : reader.directoryAt(page.offset).fields) {
        if (field.tag != Tag::ImageDescription)
            continue;
        const Result<std::string> text = attempt([&] { return reader.text(field); });
        // Each convention looks at the first page.
        texts.spend(text ? text->size() / (&page == pages.chain[0] ? 4 : 1) : 0);
        if (text && isIt(*text))
            return *text;
    }
    return {};
}

std::optional<Series> SeriesSearch::stack(size_t first, int64_t count, bool isSaidToBeRun) const {
    const std::span rest = std::span(pages.chain).subspan(first);
    const Page& page = *rest[0];
    if ((!isSaidToBeRun || count == 1) && count <= std::ssize(rest) &&
        std::ranges::count(rest.first(count), page.format, &Page::format) == count)
        return Series{{rest.begin(), rest.begin() + count}};
    if (!page.start)
        return std::nullopt;
    const int64_t bytes = page.format->bytes();
    const int64_t end = checkedAdd(*page.start, checkedMultiply(count, bytes));
    if (pages.hasDirectoryBetween(*page.start, end))
        return std::nullopt;
    // A tool that saves one plane of a stack often keeps the stack's description. A cut stack goes on.
    const int64_t size = reader.file().bytes->size(reader.job());
    const bool goesOn = size - *page.start - bytes >= std::min(bytes, 64 * KiB) || !pages.problems.empty();
    return end <= size || goesOn ? std::optional(Series{{&page}, true}) : std::nullopt;
}

std::vector<Series> findSeries(SeriesSearch& search) {
    const Pages& pages = search.pages;
    std::vector<Series> all;
    for (const auto convention : {shapedSeries, omeSeries, imageJSeries, metaMorphSeries}) {
        if (!all.empty() || pages.chain.empty())
            break;
        Result<std::vector<Series>> found = attempt([&] { return convention(search); });
        if (found)
            all = std::move(*found);
        else if (found.error().kind() == ErrorKind::Io || found.error().kind() == ErrorKind::Changed)
            throw found.error();
        else
            search.notes.push_back("its description is not applied: " + found.error().message());
    }

    std::unordered_set<const Page*> listed;
    for (Series& series : all) {
        listed.insert(series.pages.begin(), series.pages.end());
        for (size_t number = 0; number < series.pages[0]->subIfds.size(); ++number) {
            std::optional<Series> level = levelOfSubIfds(series, number);
            if (!level || listed.contains(level->pages[0]))
                break;
            listed.insert(level->pages.begin(), level->pages.end());
            series.levels.push_back(std::move(*level));
        }
    }
    std::vector<const Page*> others;
    std::ranges::copy_if(pages.all, std::back_inserter(others), [&](const Page* page) {
        return !listed.contains(page) && (all.empty() || !isInRun(*page, all.back()));
    });
    addPlainSeries(all, others);
    gatherPyramids(all);
    return all;
}

} // namespace tg::tiff
