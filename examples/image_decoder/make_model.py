#!/usr/bin/env python3
"""Writes decoder.onnx, which is one ImageDecoder node, into the current folder. Needs `pip install onnx`."""

import onnx
import onnx.parser

MODEL = """
<ir_version: 10, opset_import: ["" : 20]>
decoder (uint8[bytes] file) => (uint8[height, width, 3] image) {
    image = ImageDecoder<pixel_format = "RGB">(file)
}
"""

if __name__ == "__main__":
    onnx.save(onnx.parser.parse_model(MODEL), "decoder.onnx")
