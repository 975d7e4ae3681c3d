#include "app/hdf5/references.h"

#include "app/hdf5/confinement.h"

#include <deque>
#include <unordered_map>

namespace tg::hdf5 {
namespace {

/// H5Rget_name searches the whole file for each reference. This search goes breadth first, only as far
/// as it must, and is taken up again for the next one.
struct Search {
    std::string file;
    std::unordered_map<haddr_t, std::string> paths;
    std::deque<haddr_t> unexplored;

    void note(haddr_t address, const std::string& path) {
        if (paths.try_emplace(address, path).second)
            unexplored.push_back(address);
    }

    void explore(hid_t neighbour, haddr_t address) {
        noteProgress();
        const Handle object(H5Oopen_by_addr(neighbour, address));
        if (H5Iget_type(object) != H5I_GROUP)
            return;
        const std::string prefix = paths[address] == "/" ? "/" : paths[address] + "/";
        forEachLink(object, [&](const char* name, const H5L_info_t& link) {
            if (link.type == H5L_TYPE_HARD)
                note(link.u.address, prefix + name);
        });
    }
};

} // namespace

std::string pathOfObject(hid_t neighbour, haddr_t address) {
    if (address == 0 || address == HADDR_UNDEF)
        return {};
    static Search search;
    if (const std::string file = fileOf(neighbour); file != search.file) {
        const haddr_t root = infoOf(Handle(H5Oopen(neighbour, "/", H5P_DEFAULT))).addr;
        search = {file};
        search.note(root, "/");
    }
    // A damaged object hides only what lies below it.
    for (; !search.paths.contains(address) && !search.unexplored.empty(); search.unexplored.pop_front())
        capture([&] { search.explore(neighbour, search.unexplored.front()); });
    const auto found = search.paths.find(address);
    return found != search.paths.end() ? found->second : fmt::format("<unnamed object at {}>", address);
}

} // namespace tg::hdf5
