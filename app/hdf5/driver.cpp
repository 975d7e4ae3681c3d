#include "app/hdf5/driver.h"

namespace tg::hdf5 {
namespace {

struct DriverFile : H5FD_t {
    OpenMedium open;
    std::shared_ptr<Medium> medium;
};

Medium& mediumOf(const H5FD_t* file) {
    return *static_cast<const DriverFile*>(file)->medium;
}

/// No exception may pass through libhdf5.
template <typename Work> herr_t shielded(Work&& work) {
    const auto outcome = capture(work);
    if (!outcome)
        noteCause(outcome.error());
    return outcome ? 0 : -1;
}

H5FD_t* openMedium(const char* name, unsigned, hid_t access, haddr_t) {
    DriverFile* file = nullptr;
    shielded([&] {
        const OpenMedium open = *static_cast<const OpenMedium*>(H5Pget_driver_info(access));
        file = new DriverFile{{}, open, open(name)};
    });
    return file;
}

H5FD_class_t driverClass() {
    H5FD_class_t driver{.name = "tensorglass",
                        .maxaddr = INT64_MAX,
                        .fc_degree = H5F_CLOSE_WEAK,
                        .fapl_size = sizeof(OpenMedium),
                        .open = openMedium,
                        .fl_map = H5FD_FLMAP_DICHOTOMY};
#if H5_VERSION_GE(1, 14, 0)
    driver.version = H5FD_CLASS_VERSION;
    driver.value = H5_VFD_RESERVED; // The first of the numbers that need no registration.
#endif
    // From this, libhdf5 makes the access properties of the files that a file names.
    driver.fapl_get = [](H5FD_t* file) {
        void* copy = H5allocate_memory(sizeof(OpenMedium), false);
        if (copy)
            *static_cast<OpenMedium*>(copy) = static_cast<DriverFile*>(file)->open;
        return copy;
    };
    driver.close = [](H5FD_t* file) {
        delete static_cast<DriverFile*>(file);
        return 0;
    };
    driver.cmp = [](const H5FD_t* a, const H5FD_t* b) { return mediumOf(a).name.compare(mediumOf(b).name); };
    driver.query = [](const H5FD_t*, unsigned long* features) {
        *features = H5FD_FEAT_AGGREGATE_METADATA | H5FD_FEAT_DATA_SIEVE | H5FD_FEAT_SUPPORTS_SWMR_IO;
        return 0;
    };
    driver.alloc = [](H5FD_t* file, H5FD_mem_t kind, hid_t, hsize_t size) {
        return static_cast<haddr_t>(
            mediumOf(file).allocate(static_cast<int64_t>(size), kind == H5FD_MEM_DRAW));
    };
    driver.get_eoa = [](const H5FD_t* file, H5FD_mem_t) {
        return static_cast<haddr_t>(mediumOf(file).allocated);
    };
    driver.set_eoa = [](H5FD_t* file, H5FD_mem_t, haddr_t end) {
        mediumOf(file).allocated = static_cast<int64_t>(end);
        return 0;
    };
    driver.get_eof = [](const H5FD_t* file, H5FD_mem_t) { return static_cast<haddr_t>(mediumOf(file).size); };
    driver.read = [](H5FD_t* file, H5FD_mem_t kind, hid_t, haddr_t offset, size_t size, void* out) {
        return shielded([&] {
            mediumOf(file).read(static_cast<int64_t>(offset), {static_cast<char*>(out), size},
                                kind == H5FD_MEM_DRAW);
        });
    };
    driver.write = [](H5FD_t* file, H5FD_mem_t, hid_t, haddr_t offset, size_t size, const void* bytes) {
        return shielded([&] {
            mediumOf(file).write(static_cast<int64_t>(offset), {static_cast<const char*>(bytes), size});
        });
    };
    driver.truncate = [](H5FD_t* file, hid_t, hbool_t) {
        mediumOf(file).size = mediumOf(file).allocated;
        return 0;
    };
    return driver;
}

} // namespace

Handle accessThrough(OpenMedium open) {
    static const H5FD_class_t description = driverClass();
    static const hid_t driver = checked(H5FDregister(&description));
    Handle access(H5Pcreate(H5P_FILE_ACCESS));
    checked(H5Pset_driver(access, driver, &open));
    return access;
}

} // namespace tg::hdf5
