// One program with protobuf, ONNX Runtime and onnxlite, in which both runtimes run one model.
#include <google/protobuf/unknown_field_set.h>
#include <onnxruntime_cxx_api.h>

#include "classify.hpp"
#include "digits.hpp"

int main() {
    google::protobuf::UnknownFieldSet fields;
    if (!fields.ParseFromArray(digits.data(), static_cast<int>(digits.size()))) {
        return 1;
    }
    std::string bytes;
    fields.SerializeToString(&bytes);

    drawing::Image image;
    drawing::draw(7, image);
    const std::int64_t shape[] = {1, 1, 28, 28};
    const char* const input = "image";
    const char* const output = "probabilities";
    const Ort::Env environment;
    Ort::Session session(environment, bytes.data(), bytes.size(), Ort::SessionOptions());
    const auto memory = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
    const Ort::Value tensor = Ort::Value::CreateTensor(memory, image.data(), image.size(), shape, 4);
    const std::vector<Ort::Value> results = session.Run(Ort::RunOptions(), &input, &tensor, 1, &output, 1);
    if (drawing::best_of({results[0].GetTensorData<float>(), 10}) != 7) {
        return 1;
    }
    return classify(onnxlite::Model::parse(bytes).value());
}
