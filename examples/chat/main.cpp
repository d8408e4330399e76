// A chat in the terminal. Each line is a message, and the line /again asks for another answer to the last one.
//
//     chat smollm2-int4/model.onnx smollm2/tokenizer.json [TEMPERATURE]
//     chat --ids smollm2/tokenizer.json <text.txt
//
// The second form prints a text's token ids, for `onnxlite generate`. These commands make the two folders:
//
//     pip install onnxruntime-genai onnx onnx-ir torch transformers
//     hf download HuggingFaceTB/SmolLM2-135M-Instruct --local-dir smollm2 --include '*.json' --include '*.safetensors'
//     python -m onnxruntime_genai.models.builder -i smollm2 -o smollm2-int4 -p int4 -e cpu --extra_options
//     hf_token=false
#include <onnxlite/run.hpp>

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <iostream>
#include <iterator>

#include "../media/files.hpp"
#include "tokenizer.hpp"

namespace ol = onnxlite;

namespace chat {
namespace {

constexpr size_t longest_answer = 1024;

/// Prints the whole characters, and leaves the start of one that the next token will finish.
void print_characters(std::string& bytes) {
    auto length = static_cast<int32_t>(bytes.size());
    U8_TRUNCATE_IF_INCOMPLETE(reinterpret_cast<const uint8_t*>(bytes.data()), 0, length);
    icu::UnicodeString text = icu::UnicodeString::fromUTF8({bytes.data(), length});
    for (int32_t at = 0; at < text.length(); ++at) {
        if (u_isISOControl(text[at]) != 0 && text[at] != '\n' && text[at] != '\t') {  // It would steer the terminal.
            text.setCharAt(at, u'\ufffd');
        }
    }
    std::string shown;
    std::cout << text.toUTF8String(shown) << std::flush;
    bytes.erase(0, static_cast<size_t>(length));
}

/// In ChatML, the form that SmolLM2 and Qwen were trained on: <|im_start|>ROLE\nTEXT<|im_end|>\n for each message.
class Conversation {
public:
    Conversation(const ol::Model& model, const Tokenizer& tokenizer, const ol::Sampling& sampling)
        : tokenizer_(tokenizer),
          start_(tokenizer.added_token("<|im_start|>")),
          end_(tokenizer.added_token("<|im_end|>")),
          sampling_(sampling),
          generator_(model, {.threads = 0}) {
        Ids ids = {start_};
        add_text("system\nYou are a helpful AI assistant.", ids);
        generator_.append(ids).value();
        beginning_ = generator_.length();
    }

    void ask(const std::string& message) {
        Ids ids;
        add_message("user\n" + message, ids);
        add_message("assistant\n", ids);
        if (ids.size() >= generator_.max_length() - beginning_) {
            std::cerr << "chat: that message is too long for the model\n";
            return;
        }
        if (ids.size() + longest_answer > generator_.max_length() - generator_.length() && question_ > 0) {
            std::cerr << "chat: the context is full, so the conversation starts afresh\n";
            generator_.rewind(beginning_).value();
        }
        generator_.append(ids).value();
        question_ = generator_.length();
        answer();
    }

    void answer() {
        if (question_ == 0) {
            std::cerr << "chat: there is no message to answer\n";
            return;
        }
        generator_.rewind(question_).value();
        std::string bytes;
        while (generator_.length() < std::min(question_ + longest_answer, generator_.max_length())) {
            const int64_t token = generator_.next(sampling_).value();
            if (token == end_) {
                generator_.rewind(generator_.length() - 1).value();  // The next message closes this one.
                break;
            }
            print_characters(bytes += tokenizer_.bytes_of(token));
        }
        std::cout << '\n';
    }

private:
    void add_text(const std::string& text, Ids& ids) const {
        std::ranges::copy(tokenizer_.encode(text), std::back_inserter(ids));
    }

    /// Closes the message before, and leaves this one open.
    void add_message(const std::string& role_and_text, Ids& ids) const {
        ids.push_back(end_);
        add_text("\n", ids);
        ids.push_back(start_);
        add_text(role_and_text, ids);
    }

    const Tokenizer& tokenizer_;
    int64_t start_;
    int64_t end_;
    ol::Sampling sampling_;
    ol::Generator<> generator_;
    size_t beginning_ = 0;  // The length of the text before the first message,
    size_t question_ = 0;   // and before the last answer.
};

void print_ids(const Tokenizer& tokenizer) {
    const std::string text(std::istreambuf_iterator<char>(std::cin), {});
    const char* separator = "";
    for (const int64_t id : tokenizer.encode(text, true)) {
        std::cout << std::exchange(separator, ",") << id;
    }
    std::cout << '\n';
}

float parse_temperature(const std::string& text) {
    char* end = nullptr;
    const float number = std::strtof(text.c_str(), &end);
    if (text.empty() || *end != '\0' || !(number >= 0 && number <= 100)) {
        throw std::runtime_error("the temperature '" + text + "' is not a number from 0 to 100");
    }
    return number;
}

}  // namespace
}  // namespace chat

int main(int argc, char** argv) try {
    if (argc != 3 && argc != 4) {
        std::cerr << "Usage: chat MODEL TOKENIZER.json [TEMPERATURE]\n       chat --ids TOKENIZER.json <TEXT\n";
        return 2;
    }
    const chat::Tokenizer tokenizer = media::decode_file(
        argv[2], [](std::string bytes) { return chat::Tokenizer::parse(media::decode_text(std::move(bytes))); });
    if (std::string_view(argv[1]) == "--ids") {
        chat::print_ids(tokenizer);
        return 0;
    }
    const ol::Sampling sampling{.temperature = argc == 4 ? chat::parse_temperature(argv[3]) : 0.3F, .top_p = 0.9F};
    chat::Conversation conversation(ol::Model::open(argv[1]).value(), tokenizer, sampling);
    for (std::string line; std::cerr << "> " && std::getline(std::cin, line);) {
        const std::string message(media::trimmed(line));
        if (message == "/again") {
            conversation.answer();
        } else if (!message.empty()) {
            conversation.ask(message);
        }
    }
    return 0;
} catch (const std::exception& error) {
    std::cerr << "chat: " << error.what() << '\n';
    return 1;
}
