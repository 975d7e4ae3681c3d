#include "core/export/python/python_snippet.h"
#include "tests/vineyard/core/store_test.h"

namespace tg::test {
namespace {

using Snippets = EitherWayTest;

TEST_P(Snippets, LoadTheSliceWithThePythonClient) {
    server().run(R"(put(c, 'a "b"\\ c', np.arange(12.0).reshape(3, 4)))");
    const SourcePtr source = open();
    const ArrayPtr named = source->onlyArray(job);
    for (const ArrayPtr& tensor : {named, source->require(fieldOf(named->header, "id"), job)}) {
        const std::string script =
            pythonSnippet({location(), source, tensor, {}, parseSlice("::-2, 1", tensor->shape)}, job);
        EXPECT_THAT(script, HasSubstr("vineyard.connect("));
        EXPECT_THAT(python(script + "print(array.tolist())"), HasSubstr("[9.0, 1.0]"));
    }
}

RUN_EITHER_WAY(Snippets);

} // namespace
} // namespace tg::test
