// The entry point for a method chosen at run time.

template <class Tag>
void conv(Tag tag, ConvMethod method, const ConvArgs& args) {
    if constexpr (ONNXLITE_HAS_OS) {
        if (method == ConvMethod::Banded) {
            return banded_conv(tag, args);
        }
        if (method == ConvMethod::Winograd) {
            return winograd_conv(tag, args);
        }
        if (method == ConvMethod::LineWinograd) {
            return line_winograd_conv(tag, args);
        }
    }
    conv(tag, args);
}
