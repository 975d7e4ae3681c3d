#include "core/export/export.h"
#include "core/formats/open_source.h"
#include "core/io/output/protected_files.h"
#include "tests/core/matchers.h"
#include "tests/support/cli.h"
#include "tests/support/files.h"
#include "tests/support/jobs.h"
#include "tests/support/made.h"
#include "tests/support/model.h"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

namespace tg::test {
namespace {

void exportOne(const std::string& target) {
    const ArrayPtr array = arrayOf("one", blockOf<float>(DType::Float32, {1}, {1}));
    TestJob job;
    exportArrays({.items = {{"one", array, Slice::all(array->shape)}}}, target, job);
}

TEST(FaithfulExport, NumbersInRecordsAreNotQuotedButTextIs) {
    const Scratch scratch;
    const std::string record{"\xfe\xff\xff\xff"
                             "\0\0\xc0\xbf"
                             "-1+2",
                             12};
    const std::string source = scratch.write(
        "log.npy",
        npyFile("{'descr': [('id', '<i4'), ('x', '<f4'), ('note', '|S4')], 'fortran_order': False, "
                "'shape': (2,)}",
                record + record));
    for (const auto& [flag, expected] : {std::pair("--slice=", "id,x,note\n-2,-1.5,'-1+2\n-2,-1.5,'-1+2\n"),
                                         {"--slice=0, ::-1", "note,x,id\n'-1+2,-1.5,-2\n"},
                                         {"--slice=:, 1", "x\n-1.5\n-1.5\n"},
                                         {"--slice=:, 2", "note\n'-1+2\n'-1+2\n"},
                                         {"--reshape=2,1,3", "id,x,note\n-2,-1.5,'-1+2\n-2,-1.5,'-1+2\n"}}) {
        ASSERT_EQ(runCli({"export", source, "data", flag, "-o", scratch.path("out.csv")}).status, 0);
        EXPECT_EQ(readFile(scratch.path("out.csv")), expected) << flag;
    }
    EXPECT_THAT(runCli({"export", source, "data", "--reshape=3,2", "-o", scratch.path("out.csv")}).err,
                testing::HasSubstr("keeps its 3 fields as the last axis"));
}

TEST(FaithfulExport, KeepsTheTargetsOwnerAndPermissions) {
    if (::geteuid() != 0)
        GTEST_SKIP() << "only root can give a file away";
    const Scratch scratch;
    const std::string target = scratch.write("theirs.npy", "old");
    ASSERT_EQ(::chown(target.c_str(), 1234, 4321), 0);
    ASSERT_EQ(::chmod(target.c_str(), 0640), 0);
    exportOne(target);
    struct stat status {};
    ASSERT_EQ(::stat(target.c_str(), &status), 0);
    EXPECT_EQ(std::tuple(status.st_uid, status.st_gid, status.st_mode & 0777),
              std::tuple(1234U, 4321U, 0640U));
    EXPECT_NE(readFile(target), "old");
}

TEST(FaithfulExport, SparesAProtectedFileUnderAnyName) {
    const Scratch scratch;
    const std::string linked = scratch.write("linked.npy", "old");
    const std::string alias = scratch.path("alias.npy");
    std::filesystem::create_symlink(linked, alias);
    auto owner = std::make_shared<int>();
    protectFiles(owner, [=](Job&) { return std::vector{linked}; });
    EXPECT_THAT(errorOf([&] { exportOne(alias); }), isError(ErrorKind::Usage, "links to"));
    EXPECT_EQ(readFile(linked), "old");
    owner.reset();
    exportOne(alias);
    EXPECT_NE(readFile(linked), "old");
}

} // namespace
} // namespace tg::test
