#include "core/formats/support/python_loader.h"
#include "core/formats/vineyard/client/address.h"
#include "core/formats/vineyard/objects.h"

namespace tg::vineyard {

PythonRecipe clientRecipe(bool isKeyAnId) {
    return [isKeyAnId](PythonLoader& loader) {
        if (!loader.numpyHasType())
            return false;
        const Address address = Address::of(loader.location);
        loader.script.import("vineyard");
        loader.script.add(fmt::format("client = vineyard.connect({})",
                                      address.isIpc()
                                          ? pythonString(address.path)
                                          : fmt::format("{}, {}", pythonString(address.host), address.port)));
        const std::string key = loader.quotedKey();
        return loader.finish(fmt::format("client.get({}, fetch=True)",
                                         isKeyAnId ? "vineyard.ObjectID(" + key + ")" : "name=" + key));
    };
}

} // namespace tg::vineyard
