#pragma once

#include "core/formats/tiff/pages.h"
#include "core/source/text_budget.h"

// Which pages form one array, and in what shape. The rules are those of tifffile.
namespace tg::tiff {

struct Dimension {
    /// tifffile's letter, such as T, Z, C, Y, X or S.
    char code = 'Q';
    int64_t length = 1;
    /// 0 if the file gives no spacing.
    double step = 0;
    double origin = 0;
    std::string unit;
    std::vector<std::string> labels;
};

struct Series {
    /// In row-major order, and all of one format.
    std::vector<const Page*> pages;
    /// Only the first page is listed. The others follow its pixels directly.
    bool isRun = false;
    /// They end with the axes of a page, but for any of length 1.
    std::vector<Dimension> dimensions;
    /// Whose description gave them, such as "ImageJ".
    std::string convention;
    Attributes attributes;
    std::vector<std::string> notes;
    /// The same picture at lower resolutions.
    std::vector<Series> levels;

    const PageFormat& format() const { return *pages[0]->format; }
    Shape shape() const;
};

/// For each axis of a page, its place in `shape`, unless its length is 1. Nothing if the page does not fit.
using AxisPlaces = std::array<std::optional<size_t>, 5>;
std::optional<AxisPlaces> placesOfAxes(const PageFormat& format, const Shape& shape);

/// `leading`, and then those of a page, without any of length 1 but Y and X.
std::vector<Dimension> dimensionsAround(const PageFormat& format, std::vector<Dimension> leading);

/// What the conventions work on, and what they report.
struct SeriesSearch {
    const Pages& pages;
    DirectoryReader& reader;
    /// The file's own name, if it is known.
    std::string fileName;
    /// Each says what a description states that could not be applied.
    std::vector<std::string> notes;
    /// Planes that a description names and the file lacks.
    std::vector<Error> problems;
    /// Set if some lie in other files.
    std::string elsewhere;
    TextBudget texts{"the descriptions of its pages"};

    /// The first of a page's ImageDescriptions that `isIt` takes, or "".
    std::string description(const Page& page, bool (*isIt)(std::string_view));
    /// `count` pages of the chain from `first` on, or else a run. Its dimensions are left to the caller.
    std::optional<Series> stack(size_t first, int64_t count, bool isSaidToBeRun = false) const;
};

// Each gives none unless the file follows its convention.
std::vector<Series> shapedSeries(SeriesSearch& search);
std::vector<Series> omeSeries(SeriesSearch& search);
std::vector<Series> imageJSeries(SeriesSearch& search);
std::vector<Series> metaMorphSeries(SeriesSearch& search);

/// Every page is in one of them, or in one of their levels.
std::vector<Series> findSeries(SeriesSearch& search);

/// `noData` is the value of segments that are not stored. The format must be readable.
void setLayout(Array& array, const Series& series, const File& file, double noData);

} // namespace tg::tiff
