// Loads a model as a document and saves it, for edited_models_test.py.
#include <onnxlite/toolkit.hpp>

#include <cstdio>

int main(int argc, char** argv) {
    if (argc != 3) {
        std::fputs("usage: copy_model FROM TO\n", stderr);
        return 2;
    }
    onnxlite::edit::Document::open(argv[1]).value().save(argv[2]).value();
}
