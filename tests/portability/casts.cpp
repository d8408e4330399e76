// Casts strings to floats and back in the user's locale, and prints each result on a line.
#include <onnxlite.hpp>

#include <clocale>
#include <cstdio>
#include <vector>

int main(int count, char** arguments) {
    using namespace onnxlite;
    std::setlocale(LC_ALL, "");
    const std::vector<std::string_view> texts(arguments + 1, arguments + count);
    GraphBuilder builder;
    const auto numbers = builder.add("Cast", {builder.input("x", DataType::String, {count - 1})},
                                     {{"to", static_cast<int>(DataType::Float)}});
    builder.output("y", builder.add("Cast", {numbers}, {{"to", static_cast<int>(DataType::String)}}));
    Executor<OpSet<ops::Cast>> executor(std::move(builder));
    const Outputs outputs = executor.run({{"x", TensorView{texts, {count - 1}}}}).value();
    for (const std::string_view text : outputs[0].as<std::string_view>()) {
        std::puts(std::string(text).c_str());
    }
}
