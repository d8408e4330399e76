# A user's project, which finds onnxlite installed or in subprojects/.
project('user', 'cpp', default_options: ['cpp_std=c++20', 'buildtype=plain'])

onnxlite = dependency('onnxlite', version: '>=0.1.0', fallback: 'onnxlite')
executable('reader', 'reader.cpp', dependencies: onnxlite)

compiled = dependency('onnxlite-compiled', required: false)
if compiled.found()
    executable('loaded', 'loaded.cpp', dependencies: compiled)
endif
