#include "core/formats/collection/member_names.h"

#include "core/formats/collection/listing_changes.h"
#include "core/formats/support/lone_array.h"
#include "core/text/text.h"

#include <algorithm>

namespace tg {
namespace {

constexpr std::string_view npyExtension = ".npy";

/// Whether it is one unnamed array, or the fields of one.
bool isLone(const Listing& file) {
    if (file.format == "npz")
        return false;
    if (std::ranges::none_of(file.tables, [](const ArrayPtr& table) { return table->name == unnamedArray; }))
        return file.arrays.size() == 1 && file.arrays[0].name == unnamedArray;
    const std::string group = fmt::format("{}/", unnamedArray);
    return std::ranges::all_of(file.arrays,
                               [&](const Array& array) { return array.name.starts_with(group); });
}

} // namespace

bool isNpyName(const std::string& key) {
    return key.ends_with(npyExtension);
}

std::string loneArrayName(const std::string& key) {
    return isNpyName(key) ? key.substr(0, key.size() - npyExtension.size()) : key;
}

Listing seenFromOutside(Listing file, const std::string& key) {
    // The table of all the file's columns becomes the group that they lie in.
    const auto table = std::ranges::find_if(file.derived, &Array::table);
    const bool isTable = table != file.derived.end();
    const bool lone = !isTable && isLone(file);
    if (isTable) {
        table->name.clear();
        table->isDerived = false;
        file.tables.push_back(std::make_shared<const Array>(std::move(*table)));
        file.derived.erase(table);
    }
    if (lone) // Its one array stands in the file's place, so there is no group for another.
        file.derived.clear();
    const auto renamed = [&](const std::string& name) {
        if (isTable && name.empty())
            return key;
        return lone ? loneArrayName(key) + name.substr(std::min(name.size(), unnamedArray.size()))
                    : key + "/" + name;
    };
    changeEach(file, [&](Array& array) {
        array.name = renamed(array.name);
        array.origin.files.insert(array.origin.files.begin(), key);
    });
    for (auto& [group, attributes] : std::exchange(file.groupAttributes, {}))
        file.groupAttributes[renamed(group)] = std::move(attributes);
    // The file is a group, unless its one array stands in its place.
    const Attributes attributes = std::exchange(file.attributes, {});
    if (lone && file.tables.empty())
        file.arrays[0].attributes.append(attributes);
    else if (!attributes.empty() && !file.arrays.empty())
        file.groupAttributes[key] = attributes;
    for (Error& problem : file.problems)
        problem = problem.within(printable(key));
    for (Error& warning : file.warnings)
        warning = warning.within(printable(key));
    return file;
}

} // namespace tg
