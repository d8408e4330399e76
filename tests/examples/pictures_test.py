"""Pictures as the inputs of `onnxlite run`, against what Pillow and numpy make of them."""

import io
import shutil
from pathlib import Path

import numpy as np
import pytest
from checks import photograph
from echo import Echo, assert_near, cuts
from PIL import Image, ImageOps


@pytest.fixture(scope="module")
def cat():
    return Image.open(photograph("chelsea.png")).resize((45, 30))


def encoded(picture, format, **options):
    file = io.BytesIO()
    picture.save(file, format, **options)
    return file.getvalue()


def pixels(echo, file, channels=3):
    return echo.array(file, [None, None, channels], dtype="uint8")


KINDS = [
    *(("PNG", mode, {}) for mode in ["RGB", "RGBA", "L", "LA", "P", "1"]),
    *(("JPEG", mode, {}) for mode in ["RGB", "L", "CMYK"]),
    ("JPEG", "RGB", {"progressive": True}),
    ("JPEG", "RGB", {"subsampling": 0}),
    ("JPEG", "RGB", {"restart_marker_blocks": 1}),
    ("WEBP", "RGB", {}),
    ("WEBP", "RGBA", {"lossless": True}),
    *(("TIFF", mode, {}) for mode in ["RGB", "RGBA", "L", "LA", "P", "1", "CMYK"]),
    *(("TIFF", "RGB", {"compression": name}) for name in ["tiff_lzw", "tiff_adobe_deflate", "packbits", "jpeg"]),
    ("TIFF", "YCbCr", {"compression": "jpeg"}),
    ("TIFF", "1", {"compression": "group4"}),
    ("TIFF", "RGB", {"big_tiff": True}),
    ("GIF", "P", {}),
    ("GIF", "L", {"interlace": False}),
    *(("BMP", mode, {}) for mode in ["RGB", "L", "P", "1"]),
    *(("PPM", mode, {}) for mode in ["RGB", "L", "1"]),
]


def in_mode(cat, mode):
    picture = cat.convert(mode)
    if mode.endswith("A"):
        picture.putalpha(Image.linear_gradient("L").resize(cat.size))
    return picture


@pytest.mark.parametrize("format, mode, options", KINDS, ids=str)
def test_every_kind_of_file(echo, cat, format, mode, options):
    """JPEG decoders round differently, by a few steps."""
    file = encoded(in_mode(cat, mode), format, **options)
    most = 3 if "JPEG" in (format, options.get("compression", "").upper()) else 0
    most += (format, mode) == ("TIFF", "P")  # Pillow writes the 16-bit palette with 255 as 65280, not 65535.
    assert_near(pixels(echo, file), Image.open(io.BytesIO(file)).convert("RGB"), most)
    assert_near(pixels(echo, file, 4), Image.open(io.BytesIO(file)).convert("RGBA"), most)


@pytest.mark.parametrize("format, mode, options", KINDS, ids=str)
def test_truncated_file_is_an_error_unless_it_has_every_pixel(echo, cat, format, mode, options):
    whole = encoded(in_mode(cat, mode), format, **options)
    expected = pixels(echo, whole)
    for cut in cuts(whole):
        done = echo.run(cut, [None, None, 3], dtype="uint8")
        if done.returncode == 0:
            assert np.array_equal(np.load("y0.npy"), expected), len(cut)
        else:
            assert done.returncode == 1 and "cannot read 'input'" in done.stderr and "truncated" in done.stderr


def test_jpeg_with_a_hole_is_an_error_and_with_padding_is_not(echo, cat):
    whole = encoded(cat, "JPEG", quality=95)
    padded = whole.replace(b"\xff\xda", b"\0\0\0\xff\xda")
    assert np.array_equal(pixels(echo, padded + b"a trailer"), pixels(echo, whole))
    for damaged in [whole[:-300] + whole[-2:], padded[:-300]]:
        assert "truncated" in echo.error(damaged, [None, None, 3])


@pytest.mark.parametrize("maximum", [1, 3, 15, 100, 254, 255, 256, 1000, 1023, 4095, 20000, 40000, 65535])
@pytest.mark.parametrize("magic", ["P2", "P3", "P5", "P6"])
def test_pgm_and_ppm_with_any_maximum(echo, magic, maximum):
    samples = np.linspace(0, maximum, 600).round().astype(int).reshape(10, -1, 3 if magic in "P3 P6" else 1)
    text = " ".join(map(str, samples.flat)).encode() + b"\n"
    body = text if magic in "P2 P3" else samples.astype(">u2" if maximum > 255 else "u1").tobytes()
    file = f"{magic}\n# a comment\n{samples.shape[1]} 10\n{maximum}\n".encode() + body
    assert_near(pixels(echo, file), samples * np.full(3, 255 / maximum), 0.5 + 1e-9)
    assert "truncated" in echo.error(file[:-20], [None, None, 3])


@pytest.mark.parametrize("format", ["PNG", "TIFF", "PPM"])
def test_sixteen_bits(echo, format):
    samples = np.random.default_rng(0).integers(0, 65536, (20, 30), np.uint16)
    assert_near(echo.array(encoded(Image.fromarray(samples), format), [None, None], dtype="uint8"), samples / 257, 0.5)


@pytest.mark.parametrize("dtype", [np.float32, np.int32])
def test_tiff_of_measurements_is_refused(echo, dtype):
    file = encoded(Image.fromarray(np.arange(-300, 300, dtype=dtype).reshape(20, 30)), "TIFF")
    assert "give them as .npy" in echo.error(file, [None, None])


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(
    "format, options",
    [("PNG", {}), ("JPEG", {}), ("WEBP", {}), ("TIFF", {}), ("TIFF", {"compression": "jpeg"})],
    ids=str,
)
def test_exif_orientation(echo, cat, format, options, orientation):
    exif = Image.Exif()
    exif.endian = "<>"[orientation % 2]
    exif[0x10F] = "a camera"
    exif[0x112] = orientation
    stored = Image.open(io.BytesIO(encoded(cat, format, **options))).convert("RGB")
    stored.getexif()[0x112] = orientation
    assert_near(pixels(echo, encoded(cat, format, exif=exif, **options)), ImageOps.exif_transpose(stored), 3)


def test_exif_after_the_pixels_of_a_png(echo, cat):
    exif = Image.Exif()
    exif[0x112] = 6
    file = encoded(cat, "PNG", exif=exif)
    start, end = file.index(b"eXIf") - 4, file.index(b"IDAT") - 4
    moved = file[:start] + file[end:-12] + file[start:end] + file[-12:]
    assert_near(pixels(echo, moved), cat.transpose(Image.Transpose.ROTATE_270), 0)


@pytest.mark.parametrize("format", ["GIF", "TIFF", "PNG"])
def test_first_of_several_pictures(echo, cat, format):
    file = encoded(cat, format, save_all=True, append_images=[ImageOps.invert(cat)])
    assert_near(pixels(echo, file), Image.open(io.BytesIO(file)).convert("RGB"), 0)


def test_gif_that_covers_a_part_of_its_screen(echo, cat):
    file = bytearray(encoded(cat, "GIF"))
    file[6:10] = np.array([60, 40], "<u2").tobytes()
    corner = file.index(b",\0\0\0\0" + np.array(cat.size, "<u2").tobytes()) + 1
    file[corner : corner + 4] = np.array([5, 7], "<u2").tobytes()
    actual = pixels(echo, bytes(file))
    assert actual.shape == (40, 60, 3)
    assert_near(actual[7:37, 5:50], np.asarray(Image.open(io.BytesIO(file)).convert("RGB"))[7:37, 5:50], 0)


@pytest.mark.parametrize("name", ["cat.jpg", "cat.svg", "text:cat.png", "cat[1].png", "@cat", "cat%d.png", "кот"])
def test_the_name_of_a_file_means_nothing(echo, cat, name):
    cat.save(name, "PNG")
    assert_near(pixels(echo, name), cat, 0)


def test_other_formats_are_not_decoded(echo, cat):
    drawing = b'<svg xmlns="http://www.w3.org/2000/svg" width="4" height="4"/>'
    for file in [drawing, encoded(cat, "EPS"), encoded(cat, "PDF"), encoded(cat, "PCX")]:
        Path("cat.png").write_bytes(file)
        assert "a picture (PNG, JPEG, WebP" in echo.error("cat.png", [None, None, 3])


@pytest.mark.parametrize("format", ["PPM", "BMP", "PNG", "JPEG", "WEBP", "GIF", "TIFF"])
def test_copy_in_text_mode_is_an_error(echo, format):
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (30, 40, 3), np.uint8))
    assert "cannot read" in echo.error(encoded(noise, format).replace(b"\n", b"\r\n"), [None, None, 3])


@pytest.mark.parametrize("size", range(40, 280, 40))
def test_progressive_jpeg_copied_in_text_mode_is_an_error(echo, size):
    noise = Image.fromarray(np.random.default_rng(size).integers(0, 256, (12, 12, 3), np.uint8))
    file = encoded(noise.resize((size, size)), "JPEG", progressive=True)
    assert "cannot read" in echo.error(file.replace(b"\n", b"\r\n"), [None, None, 3])


@pytest.mark.parametrize("file", [b"P5\r\n2 1\r\n255\r\nab", b"P5 2 1 255 ab\n", b"P5 2 1 255 abP5 2 1 255 cd"])
def test_what_writers_add_to_a_pgm(echo, file):
    assert echo.array(file, [None, None], dtype="uint8").tolist() == [list(b"ab")]


def test_pgm_with_a_wrong_maximum(echo):
    for maximum in [b"0", b"65536", b"99999999999", b"-1"]:
        assert "a maximum from 1 to 65535" in echo.error(b"P5 2 1 %s\nabcd" % maximum, [None, None])
    assert "exceeds the maximum" in echo.error(b"P5 2 1 15\nab", [None, None])


def test_a_size_that_the_file_cannot_hold(echo):
    for size in [30000, 2000000000]:
        assert "cannot read" in echo.error(b"P6 %d %d 255\nabc" % (size, size), [None, None, 3])


def test_without_its_module_the_program_says_what_to_install(cli, cat):
    alone = Echo(Path(shutil.copy(cli, "alone")).resolve())
    assert "libgraphicsmagick1-dev" in alone.error(encoded(cat, "PNG"), [None, None, 3])


def test_picture_takes_the_form_of_the_input(echo):
    file = b"P6 2 1 255\n\xff\x00\x33\x00\x66\xff"
    free = [None, 3, None, None]
    assert "--layout nchw --channels rgb --scale 1/255 --mean 0 --std 1" in echo.run(file, free).stdout
    assert_near(echo.array(file, free), [[[[1, 0]], [[0, 0.4]], [[0.2, 1]]]], 1e-6)
    assert_near(echo.array(file, [None, None, 3], "--channels", "bgr"), [[[0.2, 0, 1], [1, 0.4, 0]]], 1e-6)
    scaled = echo.array(file, [3, 1, 2], "--scale", "1", "--mean", "1,2,3", "--std", "2")
    assert_near(scaled, [[[127, -0.5]], [[-1, 50]], [[24, 126]]], 1e-6)
    assert "--mean" in echo.error(file, free, "--mean", "1,2", status=2)
    assert "--size" in echo.error(file, free, "--size", "0x5", status=2)
    assert "the model fixes" in echo.error(file, [1, 3, 8, 8], "--size", "9")
    assert "3 channel(s)" in echo.error(file, [1, 3, 8, 8], "--channels", "gray")
    assert "not that of one picture" in echo.error(file, [1, 784])


def test_resizing(echo):
    """Pillow's weights are in fixed point, so each of the two passes may round the other way."""
    file = photograph("chelsea.png")
    cat = Image.open(file)
    bicubic = Image.Resampling.BICUBIC
    cases = [
        ([64, 80, 3], [], cat.resize((80, 64), bicubic)),
        ([None, None, 3], ["--size", "500x333"], cat.resize((500, 333), bicubic)),
        ([48, None, 3], [], cat.resize((72, 48), bicubic)),
        ([64, 64, 3], ["--resize", "crop"], ImageOps.fit(cat, (64, 64), bicubic)),
        ([60, 60, 3], ["--resize", "pad"], ImageOps.pad(cat, (60, 60), bicubic)),
    ]
    for shape, options, expected in cases:
        assert_near(echo.array(file, shape, *options, dtype="uint8"), expected, 2)


def test_normalising(echo, cat):
    cat.save("cat.png")
    planes = np.asarray(cat).transpose(2, 0, 1)[None].astype(float)
    imagenet = (planes / 255 - np.c_[[0.485, 0.456, 0.406]][..., None]) / np.c_[[0.229, 0.224, 0.225]][..., None]
    shape = ["batch", 3, "height", "width"]
    assert_near(echo.array("cat.png", shape, "--normalize", "imagenet"), imagenet, 1e-5)
    assert_near(echo.array("cat.png", shape, "--normalize=imagenet", "--channels=bgr"), imagenet[:, ::-1], 1e-5)
    assert_near(echo.array("cat.png", shape, "--normalize", "signed", dtype="float16"), planes / 127.5 - 1, 1e-3)
    assert_near(echo.array("cat.png", shape, dtype="int8"), planes - 128, 0)
    assert_near(echo.array("cat.png", None), planes / 255, 1e-6)
    assert_near(echo.array("cat.png", ["batch", 30, 45]), np.asarray(cat.convert("L"))[None] / 255, 0.51 / 255)
    metadata = {"Image.BitmapPixelFormat": "Bgr8", "Image.NominalPixelRange": "NominalRange_0_255"}
    assert_near(echo.array("cat.png", shape, metadata=metadata), planes[:, ::-1], 0)
