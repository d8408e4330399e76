project('onnxlite', 'cpp',
    version: '0.2.0',
    license: 'MIT',
    meson_version: '>=0.63',
    default_options: ['cpp_std=c++20', 'buildtype=release', 'optimization=2'])

is_top_level = not meson.is_subproject()
compiler = meson.get_compiler('cpp')
own_flags = compiler.get_argument_syntax() == 'msvc' ? ['/bigobj', '/utf-8', '/fp:precise'] : ['-fno-fast-math']
if host_machine.system() == 'windows' and compiler.get_id() == 'gcc'
    own_flags += '-Wa,-mbig-obj'
endif

onnxlite_dep = declare_dependency(
    include_directories: 'include',
    dependencies: dependency('threads', required: false))
meson.override_dependency('onnxlite', onnxlite_dep)

# A subproject takes its parent's build type, and Meson's default of `debug` would make models run many times slower.
optimized = not is_top_level and get_option('optimization') == '0' ? ['optimization=2'] : []

# The library compiled once. Whoever links it sees only declarations in <onnxlite.hpp>.
onnxlite_compiled_dep = declare_dependency(
    compile_args: '-DONNXLITE_COMPILED',
    dependencies: onnxlite_dep,
    link_with: static_library('onnxlite-compiled', 'cmake/compiled/implementation.cpp',
        cpp_args: own_flags,
        dependencies: onnxlite_dep,
        override_options: optimized,
        build_by_default: false))
meson.override_dependency('onnxlite-compiled', onnxlite_compiled_dep)

# Prints the files that a pattern matches, which Meson cannot do itself.
find_files = [import('python').find_installation(), '-c', '''
import pathlib, sys
folder = pathlib.Path(sys.argv[1])
print(*sorted(path.relative_to(folder).as_posix() for path in folder.glob(sys.argv[2])))''']

json = dependency('nlohmann_json', required: get_option('cli').disable_auto_if(not is_top_level),
    not_found_message: 'The command line is left out: install nlohmann-json3-dev')
has_cli = json.found()
if has_cli
    subdir('examples/cli')
endif
if get_option('tests').disable_auto_if(not is_top_level).allowed()
    subdir('tests')
endif

if is_top_level
    install_subdir('include', install_dir: get_option('includedir'), strip_directory: true)
    install_data('LICENSE', install_dir: get_option('datadir') / 'doc/onnxlite')
    import('pkgconfig').generate(
        name: 'onnxlite',
        description: 'A header-only C++20 runtime for ONNX models',
        libraries: '-pthread',
        install_dir: get_option('datadir') / 'pkgconfig')
endif
