// Prints the schema of every public operator as a line of JSON, for operator_table.py.
#include <cstdio>
#include <string>

#include "onnxlite/ops/all.hpp"
#include "onnxlite/ops/api/registry.hpp"

namespace {

using namespace onnxlite;

std::string in_quotes(std::string_view text) {
    return '"' + std::string(text) + '"';
}

std::string list_of(TypeSet types) {
    std::string names;
    for (int number = 1; number <= static_cast<int>(DataType::Map); ++number) {
        if (const auto type = static_cast<DataType>(number); types.contains(type)) {
            names += (names.empty() ? "" : ", ") + in_quotes(name_of(type));
        }
    }
    return '[' + names + ']';
}

std::string operands_of(const Schema& schema, std::string_view text) {
    std::string items;
    for (detail::SchemaItem item; detail::take_item(text, item);) {
        items += items.empty() ? "" : ", ";
        items += R"({"name": )" + in_quotes(item.name) + R"(, "type": )" + in_quotes(item.type);
        items += R"(, "mark": )" + in_quotes({&item.mark, 1});
        items += R"(, "allowed": )" + list_of(detail::parse_formal(item).allowed(schema)) + '}';
    }
    return '[' + items + ']';
}

void print(const Schema& schema) {
    if (schema.domain == detail::own_domain) {
        return;
    }
    std::printf(R"({"domain": %s, "name": %s, "since": %d, "inputs": %s, "outputs": %s, "attributes": %s, )"
                R"("dynamic": %d, "needs_heap": %d})"
                "\n",
                in_quotes(schema.domain).c_str(), in_quotes(schema.name).c_str(), schema.since,
                operands_of(schema, schema.inputs).c_str(), operands_of(schema, schema.outputs).c_str(),
                in_quotes(schema.attributes).c_str(), int{schema.dynamic}, int{schema.needs_heap});
}

template <class... Ops>
void print_all(OpSet<Ops...>) {
    for (const Schema* schema : {&Ops::schema...}) {
        print(*schema);
    }
}

}  // namespace

int main() {
    print_all(detail::FlatSet<AllOps>{});
}
