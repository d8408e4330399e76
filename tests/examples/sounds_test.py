"""Sounds as the inputs of `onnxlite run`. sox, flac and lame write the files."""

import struct
import subprocess
import wave
from pathlib import Path

import numpy as np
import pytest
from echo import assert_near, cuts
from support.programs import need

STEREO = [1, 2, None]


def tone(hertz, rate, seconds=1.0):
    return np.sin(2 * np.pi * hertz * np.arange(int(rate * seconds)) / rate)


def write_wav(channels, rate):
    samples = np.round(np.array(channels) * 32768).astype("<i2")
    with wave.open("plain.wav", "wb") as file:
        file.setparams((len(samples), 2, rate, 0, "NONE", ""))
        file.writeframes(samples.T.tobytes())
    return samples[None] / 32768


@pytest.fixture
def samples():
    """Two tones, in plain.wav. They start after a silence, so that a variable bit rate varies."""
    return write_wav(np.pad([0.5 * tone(440, 44100), 0.25 * tone(1000, 44100)], [(0, 0), (9000, 0)]), 44100)


def converted(command):
    """What the command writes to `out`, or else to a pipe."""
    for program in {"sox", "flac", "lame"}.intersection(command.split()):
        need(program)
    piped = subprocess.run(command, shell=True, check=True, capture_output=True).stdout
    return piped or Path("out").read_bytes()


RAW = "sox plain.wav -t raw - |"
FILES = {
    "sox plain.wav -t wav out": 0,
    "sox -D plain.wav -b 8 -t wav out": 1 / 256,
    "sox plain.wav -b 24 -t wav out": 0,
    "sox plain.wav -b 32 -t wav out": 0,
    "sox plain.wav -e float -b 32 -t wav out": 0,
    "sox plain.wav -e float -b 64 -t wav out": 0,
    "sox -D plain.wav -e mu-law -t wav out": 1 / 32,
    "flac plain.wav -o out": 0,
    "sox plain.wav -b 24 -t flac out": 0,
    "flac plain.wav -o plain.flac && flac -d --force-rf64-format plain.flac -o out": 0,
    "lame -b 192 plain.wav out": 0.05,
    "lame -V 2 --add-id3v2 --tt Tones plain.wav out": 0.05,
    "lame -p -V 2 plain.wav out": 0.05,
}
STREAMS = [f"{RAW} sox -t raw -r 44100 -e signed -b 16 -c 2 - -t {format} - | cat" for format in ["wav", "flac"]]


@pytest.mark.parametrize("command", [*FILES, *STREAMS])
def test_every_kind_of_file(echo, samples, command):
    assert_near(echo.array(converted(command), STEREO), samples, FILES.get(command, 0))


@pytest.mark.parametrize("options", ["-b 128", "-b 320", "-V 2", "-V 2 --add-id3v2 --tt Tones"])
@pytest.mark.parametrize("order", [1, -1])
def test_mp3_that_does_not_state_its_length(echo, samples, options, order):
    """Nor does it state the encoder's delay, so it has some silence at each end."""
    samples = write_wav(samples[0, :, ::order], 44100)
    file = converted(f"lame -t {options} plain.wav out")
    actual = echo.array(file, STEREO)
    delay = 1105
    assert_near(actual[..., delay:][..., : samples.shape[2]], samples, 0.1)
    assert "truncated" in echo.error(file[:-150], STEREO)


@pytest.mark.parametrize("command", [*FILES, STREAMS[1]])
def test_truncated_file_is_an_error_unless_it_has_every_sample(echo, samples, command):
    whole = converted(command)
    expected = echo.array(whole, STEREO)
    for cut in cuts(whole):
        done = echo.run(cut, STEREO)
        if done.returncode == 0:
            assert np.array_equal(np.load("y0.npy"), expected), len(cut)
        else:
            assert done.returncode == 1 and "cannot read 'input'" in done.stderr and "truncated" in done.stderr


@pytest.mark.parametrize("command", ["flac plain.wav -o out", "lame -b 192 plain.wav out"])
def test_file_with_a_hole_is_an_error(echo, samples, command):
    whole = converted(command)
    assert "cannot read 'input'" in echo.error(whole[:-9000] + whole[-7000:], STEREO)


def test_copy_in_text_mode_is_an_error(echo, samples):
    assert "copied as text" in echo.error(Path("plain.wav").read_bytes().replace(b"\n", b"\r\n"), STEREO)


def test_tags_around_a_sound(echo, samples):
    before = b"ID3\x03\0\0\0\0\x01\0" + bytes(128)
    for command in ["flac -f plain.wav -o out", "lame plain.wav out", "lame -t plain.wav out"]:
        file = converted(command)
        assert np.array_equal(echo.array(before + file + b"TAG" + bytes(125), STEREO), echo.array(file, STEREO))


def test_mp3_files_joined_end_to_end(echo, samples):
    one = converted("lame -b 192 plain.wav out")
    assert echo.array(one + one, STEREO).shape[2] >= 2 * samples.shape[2]


def chunk(name, body):
    return name + struct.pack("<I", len(body)) + body + bytes(len(body) % 2)


def pcm(channels=1, bits=16):
    size = channels * ((bits + 7) // 8)
    return chunk(b"fmt ", struct.pack("<HHIIHH", 1, channels, 8000, 8000 * size, size, bits))


def wav(*chunks):
    return chunk(b"RIFF", b"WAVE" + b"".join(chunks))


TWO = b"\x00\x40\x00\x80"  # 0.5 and -1.
UNKNOWN = b"\xff\xff\xff\xff"
TAGS = chunk(b"LIST", b"INFO")


def long_wav(magic, size):
    return (
        magic
        + UNKNOWN
        + b"WAVE"
        + chunk(b"ds64", struct.pack("<QQQI", 0, size, size // 2, 0))
        + pcm()
        + b"data"
        + UNKNOWN
        + TWO
    )


HEADERS = {
    "12 bits": wav(pcm(bits=12), chunk(b"data", TWO)),
    "other chunks": wav(chunk(b"JUNK", b"odd"), pcm(), TAGS, chunk(b"data", TWO), chunk(b"id3 ", b"tags")),
    "stream of -1": b"RIFF" + UNKNOWN + b"WAVE" + pcm() + b"data" + UNKNOWN + TWO + b"x",
    "stream of 2 GiB": b"RIFF\x24\xf0\xff\x7fWAVE" + pcm() + b"data\x00\xf0\xff\x7f" + TWO,
    "stream of 0": b"RIFF\0\0\0\0WAVE" + pcm() + b"data\0\0\0\0" + TWO,
    "stream with the header of an empty file": wav(pcm(), chunk(b"data", b"")) + TWO,
    "RF64": long_wav(b"RF64", 4) + TAGS,
    "BW64": long_wav(b"BW64", 4) + TAGS,
    "stream of RF64": long_wav(b"RF64", 0),
}


@pytest.mark.parametrize("kind", HEADERS)
def test_wav_headers(echo, kind):
    assert echo.array(HEADERS[kind], [None]).tolist() == [0.5, -1]


def test_empty_and_unusable_wav(echo):
    assert echo.array(wav(pcm(), chunk(b"data", b""), TAGS), [None]).size == 0
    for format in [pcm(channels=0), pcm(bits=0), chunk(b"fmt ", b"ab"), b""]:
        assert "cannot read 'input'" in echo.error(wav(format, chunk(b"data", TWO)), [None])


@pytest.mark.parametrize("hertz, rate, gain", [(1000, 44100, 1), (1000, 8000, 1), (9000, 44100, 0)])
def test_resampling_keeps_a_tone_that_fits_and_drops_one_that_does_not(echo, hertz, rate, gain):
    write_wav([0.9 * tone(hertz, rate, 0.05)], rate)
    actual = echo.array("plain.wav", [None], "--sample-rate", 16000)
    assert len(actual) == 800
    assert_near(actual[100:700], 0.9 * gain * tone(hertz, 16000)[100:700], 0.9e-3)


@pytest.mark.parametrize("rate", [1, 7, 4_000_000])
def test_resampling_by_any_ratio(echo, rate):
    write_wav([np.full(8000, 0.5)], 8000)
    assert len(echo.array("plain.wav", [None], "--sample-rate", rate)) == rate


def test_sound_takes_the_form_of_the_input(echo):
    file = wav(pcm(channels=2), chunk(b"data", TWO + b"\x00\x20\x00\x20"))
    assert echo.array(file, [None]).tolist() == [-0.25, 0.25]
    assert echo.array(file, [None, None], "--scale", "4").tolist() == [[-1, 1]]
    assert echo.array(file, [1, 3]).tolist() == [[-0.25, 0.25, 0]]
    assert echo.array(file, [None, 2, None]).tolist() == [[[0.5, 0.25], [-1, 0.25]]]
    assert echo.array(file, [None, None, 2]).tolist() == [[[0.5, -1], [0.25, 0.25]]]
    assert echo.array(file, [1, None, 1]).tolist() == [[[-0.25], [0.25]]]
    assert "8000 Hz, mixed, filled up with silence" in echo.run(file, [1, 3]).stdout
    assert "has 2 channels, but the model takes 3" in echo.error(file, [1, 3, None])
    assert "not that of one sound's samples" in echo.error(file, [1, 80, 3000])
