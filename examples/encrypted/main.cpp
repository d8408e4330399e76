// Encrypts a model with libsodium, and runs it without ever writing it to disk as plain bytes.
//
//     encrypted new-key secret.key
//     encrypted encrypt secret.key model.onnx [model.onnx.data ...]     writes FILE.encrypted for each
//     encrypted run secret.key model.onnx.encrypted input.npy
//
// Any model with one input will do, such as examples/digits/digits.onnx. This protects the file, not the process:
// whoever can read the key or the program's memory has the model.
#include <onnxlite/toolkit.hpp>

#include <sodium.h>

#include <cstdio>

#include "../media/files.hpp"

namespace ol = onnxlite;

namespace {

// An encrypted file is this signature, a random nonce, and libsodium's secret box.
constexpr std::string_view signature = "secretbox model 1\n";
constexpr size_t box_start = signature.size() + crypto_secretbox_NONCEBYTES;

const unsigned char* unsigned_bytes(std::string_view text) {
    return reinterpret_cast<const unsigned char*>(text.data());
}

void write_new_key(const std::string& path) {
    unsigned char key[crypto_secretbox_KEYBYTES];
    crypto_secretbox_keygen(key);
    std::FILE* file = std::fopen(path.c_str(), "wbx");  // Replacing a key would lose every model that it locked.
    if (file == nullptr) {
        throw std::runtime_error("'" + path + "' exists already, or cannot be made");
    }
    std::filesystem::permissions(path, std::filesystem::perms::owner_read | std::filesystem::perms::owner_write);
    const bool written = std::fwrite(key, sizeof key, 1, file) == 1;
    if (std::fclose(file) != 0 || !written) {
        std::remove(path.c_str());
        throw std::runtime_error("cannot write '" + path + "'");
    }
}

std::string read_key(const std::string& path) {
    std::string key = media::read_file(path);
    if (key.size() != crypto_secretbox_KEYBYTES) {
        throw std::runtime_error("'" + path + "' is not a key: it must have 32 bytes");
    }
    return key;
}

void encrypt_file(const std::string& path, std::string_view key) {
    const std::string plain = media::read_file(path);
    std::string file(signature);
    file.resize(box_start + crypto_secretbox_MACBYTES + plain.size());
    auto* bytes = reinterpret_cast<unsigned char*>(file.data());
    unsigned char* nonce = bytes + signature.size();
    randombytes_buf(nonce, crypto_secretbox_NONCEBYTES);
    crypto_secretbox_easy(bytes + box_start, unsigned_bytes(plain), plain.size(), nonce, unsigned_bytes(key));
    ol::write_file(path + ".encrypted", file).value();
}

/// libsodium wipes the memory once the model and its executors are gone.
ol::ModelBytes decrypt_file(const std::string& path, std::string_view key) {
    const std::string file = media::read_file(path);
    if (!file.starts_with(signature) || file.size() < box_start + crypto_secretbox_MACBYTES) {
        throw std::runtime_error("'" + path + "' is not an encrypted file");
    }
    const std::string_view box = std::string_view(file).substr(box_start);
    const size_t size = box.size() - crypto_secretbox_MACBYTES;
    // libsodium aligns the end of an allocation. Weights that are aligned need no copy.
    const std::shared_ptr<void> plain(sodium_malloc((size / 64 + 1) * 64), sodium_free);
    if (!plain) {
        throw std::bad_alloc();
    }
    if (crypto_secretbox_open_easy(static_cast<unsigned char*>(plain.get()), unsigned_bytes(box), box.size(),
                                   unsigned_bytes(file) + signature.size(), unsigned_bytes(key)) != 0) {
        throw std::runtime_error("cannot decrypt '" + path + "': the key is wrong, or the file is damaged");
    }
    return {{static_cast<const char*>(plain.get()), size}, plain};
}

void run_encrypted(const std::filesystem::path& path, std::string_view key, const std::string& input_path) {
    // Only files that this key encrypted can be read, whatever location the model names.
    const auto external_data = [&](std::string_view location) {
        return decrypt_file((path.parent_path() / location).string() + ".encrypted", key);
    };
    ol::Executor executor{ol::Model::parse(decrypt_file(path.string(), key), external_data).value()};
    if (executor.inputs().size() != 1) {
        throw std::runtime_error("this example runs models with one input");
    }
    const ol::Tensor input = ol::load_npy(input_path).value();
    const ol::Outputs outputs = executor.run({{executor.inputs()[0].name, input}}).value();
    for (size_t index = 0; index < outputs.size(); ++index) {
        std::printf("%s:", ol::escape_for_terminal(outputs.name(index)).c_str());
        for (size_t at = 0; at < std::min<size_t>(outputs[index].size(), 10); ++at) {
            std::printf(" %g", ol::number_at(outputs[index], at));
        }
        std::puts(outputs[index].size() > 10 ? " ..." : "");
    }
}

}  // namespace

int main(int argc, char** argv) try {
    if (sodium_init() < 0) {
        throw std::runtime_error("libsodium cannot start");
    }
    const std::string_view command = argc > 1 ? argv[1] : "";
    if (command == "new-key" && argc == 3) {
        write_new_key(argv[2]);
    } else if (command == "encrypt" && argc >= 4) {
        for (int index = 3; index < argc; ++index) {
            encrypt_file(argv[index], read_key(argv[2]));
        }
    } else if (command == "run" && argc == 5) {
        run_encrypted(argv[3], read_key(argv[2]), argv[4]);
    } else {
        std::fputs("Usage: encrypted new-key KEY | encrypt KEY FILE... | run KEY MODEL.encrypted INPUT.npy\n", stderr);
        return 2;
    }
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "encrypted: %s\n", ol::escape_for_terminal(error.what()).c_str());
    return 1;
}
