// Decodes MP3 with mpg123. libsndfile uses it too, but stops at a guessed length if the file states none.
#pragma once

#include <mpg123.h>

#include <memory>
#include <stdexcept>
#include <string_view>

#include "sound.hpp"

namespace media {

using Mp3Decoder = std::unique_ptr<mpg123_handle, decltype(&mpg123_delete)>;

inline void check_mp3(int status) {
    if (status != MPG123_OK) {
        throw std::runtime_error("the MP3 data is truncated or damaged");
    }
}

/// It gives floats, at the file's own rate.
inline Mp3Decoder open_mp3(std::string_view file) {
    Mp3Decoder decoder(mpg123_new(nullptr, nullptr), mpg123_delete);
    check_mp3(mpg123_param(decoder.get(), MPG123_ADD_FLAGS, MPG123_QUIET | MPG123_FORCE_FLOAT, 0));
    check_mp3(mpg123_param(decoder.get(), MPG123_RESYNC_LIMIT, -1, 0));  // A tag of any size is passed over.
    check_mp3(mpg123_open_feed(decoder.get()));
    check_mp3(mpg123_feed(decoder.get(), reinterpret_cast<const unsigned char*>(file.data()), file.size()));
    return decoder;
}

inline Sound decode_mp3(std::string_view file) {
    const Mp3Decoder decoder = open_mp3(file);
    long rate = 0;
    int channels = 0;
    check_mp3(mpg123_getformat(decoder.get(), &rate, &channels, nullptr));
    const int64_t stated_length = mpg123_length(decoder.get());  // Of a stream that is fed, it makes no guess.
    Sound sound{static_cast<uint32_t>(rate), std::vector<std::vector<float>>(static_cast<size_t>(channels))};

    size_t end_of_frames = 0;
    unsigned char* samples = nullptr;
    size_t size = 0;
    for (int status = 0; (status = mpg123_decode_frame(decoder.get(), nullptr, &samples, &size)) != MPG123_NEED_MORE;) {
        if (status == MPG123_NEW_FORMAT) {
            throw std::runtime_error("it is damaged, or its rate or its channels change midway");
        }
        check_mp3(status);
        sound.append({reinterpret_cast<const float*>(samples), size / sizeof(float)});
        mpg123_frameinfo frame{};
        check_mp3(mpg123_info(decoder.get(), &frame));
        end_of_frames = static_cast<size_t>(mpg123_framepos(decoder.get()) + frame.framesize);
    }
    sound.check_length(stated_length);
    if (end_of_frames < file.size() && file[end_of_frames] == '\xff') {
        throw std::runtime_error("it is truncated inside a frame");
    }
    return sound;
}

}  // namespace media
