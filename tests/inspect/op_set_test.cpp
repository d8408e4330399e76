// The names that needed_op_set writes are those of the operators' types.
#include <typeinfo>

#include "onnxlite/ops/all.hpp"
#include "onnxlite/ops/api/registry.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"

namespace op_set_test {

using namespace onnxlite;

// An alias, so its type has another name.
static_assert(ops::Shape::schema.name == "Shape");

void check_type_name(const Schema& schema, const std::string& type_name) {
    if (schema.domain == detail::own_domain || schema.name == "Shape") {
        return;
    }
    test::TestGraph graph;
    graph.output(graph.add(std::string(schema.domain) + "." + std::string(schema.name), {}));
    const std::string bytes = graph.bytes();
    const Outline outline = outline_of(Model::parse(bytes).value()).value();
    std::string names = needed_op_set(outline);

    // A node with no inputs may not load, and then Cast is added to be safe.
    const std::string cast = "onnxlite::ops::Cast";
    if (const size_t at = std::min(names.find(cast + ", "), names.find(", " + cast + ">")); at != std::string::npos) {
        names.erase(at, cast.size() + 2);
    }
    const size_t start = names.rfind(':') + 1;
    const std::string name = names.substr(start, names.size() - start - 1);
    CAPTURE(schema.name, name, type_name);
    const bool is_mangled_so = test::contains(type_name, "7builtin" + std::to_string(name.size()) + name + "E");
    CHECK((is_mangled_so || type_name.ends_with("::builtin::" + name)));
}

template <class... Ops>
void check_type_names(OpSet<Ops...>) {
    const std::pair<const Schema*, const char*> operators[] = {{&Ops::schema, typeid(Ops).name()}...};
    for (const auto& [schema, type_name] : operators) {
        check_type_name(*schema, type_name);
    }
}

TEST_CASE("every built-in operator is named by its type") {
    check_type_names(detail::FlatSet<AllOps>{});
}

}  // namespace op_set_test
