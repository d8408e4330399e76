sources = run_command(find_files, meson.current_source_dir(), '*.cpp', check: true).stdout().split()
if host_machine.system() == 'windows'
    sources += ['windows/console.cpp', import('windows').compile_resources('windows/onnxlite.rc',
        include_directories: include_directories('windows'))]
endif

# The modules of modules.hpp lie beside the program, or once installed in ../lib/onnxlite.
modules = {
    'pictures': {'source': 'picture_codec.cpp', 'libraries': ['GraphicsMagick'], 'packages': 'libgraphicsmagick1-dev'},
    'sounds': {'source': 'sound.cpp', 'libraries': ['sndfile', 'libmpg123', 'soxr'], 'packages': 'libsndfile1-dev libmpg123-dev libsoxr-dev'},
}
is_windows = host_machine.system() == 'windows'
foreach subject, module : modules
    libraries = []
    foreach name : module['libraries']
        libraries += dependency(name, required: false, disabler: true, include_type: 'system',
            not_found_message: 'Reading @0@ is left out: install @1@'.format(subject, module['packages']))
    endforeach
    shared_module('onnxlite-' + subject, 'modules' / subject + '.cpp', '../media' / module['source'],
        name_prefix: '',
        name_suffix: is_windows ? 'dll' : 'so',
        dependencies: libraries,
        install: true,
        install_dir: is_windows ? get_option('bindir') : 'lib/onnxlite')
endforeach

re2 = dependency('re2', required: false, include_type: 'system')
if not re2.found()
    message('The options --name and --value of "onnxlite search" are left out: install libre2-dev')
endif

has_vulkan = meson.get_compiler('cpp').has_header('vulkan/vulkan_core.h')
if not has_vulkan
    message('The option --device vulkan is left out: install libvulkan-dev')
endif

origin = host_machine.system() == 'darwin' ? '@loader_path' : '$ORIGIN'
onnxlite_cli = executable('onnxlite', sources,
    cpp_args: own_flags + (re2.found() ? ['-DCLI_HAS_RE2'] : []) + (has_vulkan ? ['-DCLI_HAS_VULKAN'] : []),
    dependencies: [onnxlite_compiled_dep, json, re2, dependency('dl', required: false)],
    build_rpath: origin,
    install_rpath: origin / '../lib/onnxlite',
    install: true)
meson.override_find_program('onnxlite', onnxlite_cli)
