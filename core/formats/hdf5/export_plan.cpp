#include "core/formats/hdf5/export_plan.h"

#include "core/engine/missing_values.h"
#include "core/formats/hdf5/plain_datasets.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <QCryptographicHash>

namespace tg::hdf5 {
namespace {

/// With the slash that ends it.
std::string groupOfPath(const std::string& path) {
    return path.substr(0, path.rfind('/') + 1);
}

/// The numbers of records are no reason to write dimensions.
bool hasNamedAxes(const Array& array) {
    return std::ranges::any_of(array.axes, [](const Axis& axis) {
        return !axis.isOfRecords && (!axis.name.empty() || axis.coordinates);
    });
}

/// A scalar has no axes to show that it is a variable. It needs NetCDF if it is a decoded time, or packed.
bool isEncodedScalar(const Array& array) {
    const auto has = [&](const char* name) { return array.attributes.find(name).has_value(); };
    return array.shape.empty() && !array.header.find(unappliedField) &&
           (array.raw ? dtypeKind(array.dtype) == DTypeKind::Time
                      : std::ranges::any_of(packingAttributes, has));
}

/// HDF5 would silently change some names, and cannot store others.
void requireStorableNames(const ExportRequest& request, const std::vector<PlannedDataset>& datasets) {
    std::set<std::string> paths;
    for (size_t i = 0; i < datasets.size(); ++i) {
        const std::string path = datasets[i].path + "/";
        if (path.find("//") != std::string::npos || path.find("/./") != std::string::npos ||
            path.find('\0') != std::string::npos)
            fail(ErrorKind::Usage, "HDF5 cannot store the name {}; give the array another",
                 inQuotes(request.items[i].name));
        if (!paths.insert(path).second)
            fail(ErrorKind::Usage, "two of the arrays would be called {}", inQuotes(datasets[i].path));
    }
    const auto clash = std::ranges::adjacent_find(
        paths, [](const std::string& path, const std::string& next) { return next.starts_with(path); });
    if (clash != paths.end())
        fail(ErrorKind::Usage, "in HDF5, {} cannot be both an array and a group",
             inQuotes(clash->substr(1, clash->size() - 2)));
}

class ExportPlanner {
public:
    ExportPlanner(const ExportRequest& request, Job& job) : m_job(job) {
        for (const ExportItem& item : request.items) {
            const std::string path = item.name.starts_with('/') ? item.name : "/" + item.name;
            plan.datasets.push_back({path, item.array, item.slice});
            plan.isNetcdf = plan.isNetcdf || hasNamedAxes(*item.array) || isEncodedScalar(*item.array);
            plan.paths.insert(path);
        }
        requireStorableNames(request, plan.datasets);
        m_taken = plan.paths;
        // An item may itself be the coordinates that another needs, and dimensions have first choice of
        // names.
        for (const auto step : {&ExportPlanner::offerAsCoordinates, &ExportPlanner::addDimensions,
                                &ExportPlanner::addScalarCoordinates}) {
            for (int number = 0; plan.isNetcdf && number < std::ssize(request.items); ++number) {
                PlannedDataset& item = plan.datasets[number];
                item.isVariable = hasNamedAxes(*item.array) || item.array->shape.empty();
                if (hasNamedAxes(*item.array))
                    (this->*step)(number);
            }
        }
    }

    ExportPlan plan;

private:
    /// What must agree for a dataset to be shared: its wanted path, shape, dtype, meaning and values.
    using Identity = std::tuple<std::string, Shape, DType, std::vector<AttributeValue>, std::string>;

    /// The dimension of an item's axis, under the name that it would like. Without `from`, the axis is new.
    static PlannedDataset dimensionFor(const PlannedDataset& item, std::optional<size_t> from,
                                       size_t position) {
        const Axis axis = from ? item.array->axes.at(*from) : Axis{};
        std::string name =
            axis.name.empty() || axis.name == "." ? fmt::format("dim_{}", position) : axis.name;
        std::ranges::replace_if(
            name, [](char c) { return c == '/' || c == '\0'; }, '_');
        PlannedDataset dimension{.path = groupOfPath(item.path) + name,
                                 .slice = Slice::of({from ? item.slice.box[*from] : Range::all(1)}),
                                 .role = wire::NewDataset::DIMENSION,
                                 .isVariable = true};
        const ArrayPtr& values = axis.coordinates;
        if (!from || !values || values->shape != Shape{item.array->shape[*from]} || values->problem() ||
            values->items() || values->table())
            return dimension;
        dimension.array = withMissingAsNan(values, dimension.slice.box);
        dimension.slice.dropped[0] = item.slice.dropped[*from];
        dimension.role =
            dimension.slice.dropped[0] ? wire::NewDataset::VALUES : wire::NewDataset::COORDINATES;
        return dimension;
    }

    Identity identityOf(const PlannedDataset& planned) {
        if (!planned.array)
            return {planned.path, planned.slice.shape(), DType::Bool, {}, {}};
        std::vector<AttributeValue> meaning{planned.array->unit};
        for (const char* name : {"calendar", "scale_factor", "add_offset"})
            meaning.push_back(planned.array->attributes.find(name).value_or(AttributeValue()));
        return {planned.path, planned.slice.shape(), planned.array->dtype, meaning,
                digestOf(planned.array, planned.slice.box[0])};
    }

    const std::string& digestOf(const ArrayPtr& values, const Range& range) {
        std::string& digest = m_digests[{values, range.start, range.step, range.count}];
        if (!digest.empty())
            return digest;
        constexpr int64_t run = 64 * KiB;
        QCryptographicHash hash(QCryptographicHash::Blake2b_256);
        for (int64_t first = 0; first < range.count; first += run) {
            const Block block =
                readBox(*values, {range.part(first, std::min(run, range.count - first))}, m_job);
            if (block.dtype != DType::String)
                hash.addData(QByteArrayView(block.data.text()));
            for (int64_t i = 0; block.dtype == DType::String && i < block.count(); ++i)
                hash.addData(
                    QByteArrayView(fmt::format("{} {}", block.stringAt(i).size(), block.stringAt(i))));
        }
        return digest = hash.result().toStdString();
    }

    /// Whether a dataset or a group has that path.
    bool isTaken(const std::string& path) const {
        const auto below = m_taken.lower_bound(path + "/");
        return m_taken.contains(path) || (below != m_taken.end() && below->starts_with(path + "/"));
    }

    /// Gives the number of an equal dataset, which it adds if there is none.
    int share(PlannedDataset wanted) {
        const auto [known, isNew] = m_shared.try_emplace(identityOf(wanted), std::ssize(plan.datasets));
        if (!isNew)
            return known->second;
        const std::string path = wanted.path;
        for (int& suffix = m_suffixes.try_emplace(path, 1).first->second; isTaken(wanted.path);)
            wanted.path = fmt::format("{}_{}", path, ++suffix);
        m_taken.insert(wanted.path);
        if (wanted.array)
            plan.paths.insert(wanted.path);
        plan.datasets.push_back(std::move(wanted));
        return known->second;
    }

    void offerAsCoordinates(int number) {
        PlannedDataset& item = plan.datasets[number];
        if (item.array->shape.size() != 1 || !item.slice.newAxes.empty())
            return;
        const PlannedDataset own = dimensionFor(item, 0, 0);
        if (own.array && own.path == item.path && identityOf(own) == identityOf(item)) {
            item.role = own.role;
            m_shared.emplace(identityOf(item), number);
        }
    }

    void addDimensions(int number) {
        const PlannedDataset item = plan.datasets[number];
        if (item.role == wire::NewDataset::COORDINATES)
            return;
        for (size_t position = 0; const std::optional<size_t> from : item.slice.arrayAxes()) {
            const int dimension = share(dimensionFor(item, from, position++));
            plan.datasets[number].dimensions.push_back(dimension);
        }
    }

    void addScalarCoordinates(int number) {
        const PlannedDataset item = plan.datasets[number];
        for (size_t axis = 0; axis < item.slice.box.size(); ++axis) {
            const PlannedDataset wanted = dimensionFor(item, axis, axis);
            if (const int scalar = item.slice.dropped[axis] && wanted.array ? share(wanted) : number;
                scalar != number)
                plan.datasets[number].scalarCoordinates.push_back(
                    plan.datasets[scalar].path.substr(groupOfPath(item.path).size()));
        }
    }

    Job& m_job;
    std::set<std::string> m_taken;
    std::map<std::string, int> m_suffixes;
    std::map<Identity, int> m_shared;
    std::map<std::tuple<ArrayPtr, int64_t, int64_t, int64_t>, std::string> m_digests;
};

} // namespace

ExportPlan planExport(const ExportRequest& request, Job& job) {
    return std::move(ExportPlanner(request, job).plan);
}

} // namespace tg::hdf5
