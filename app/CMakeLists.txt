# A bare GPU server has no fonts, so three are compiled in. The first name of each is preferred.
set(fontFolders ${CMAKE_PREFIX_PATH} $ENV{CONDA_PREFIX} /usr/share /usr/local/share)
set(fontSuffixes fonts fonts/opentype/inter fonts/truetype/inter fonts/inter fonts/truetype/jetbrains-mono
                 fonts/jetbrains-mono fonts/truetype/dejavu fonts/dejavu fonts/TTF)
set(regularNames Inter-Regular.otf Inter-Regular.ttf DejaVuSans.ttf)
set(boldNames Inter-SemiBold.otf Inter-SemiBold.ttf DejaVuSans-Bold.ttf DejaVuSans.ttf)
set(monoNames JetBrainsMono-Regular.ttf DejaVuSansMono.ttf SourceCodePro-Regular.ttf)
set(fontEntries "")
foreach(face regular bold mono)
    find_file(WARPLENS_FONT_${face} NAMES ${${face}Names} PATHS ${fontFolders} PATH_SUFFIXES ${fontSuffixes} REQUIRED)
    string(APPEND fontEntries "<file alias=\"${face}\">${WARPLENS_FONT_${face}}</file>")
endforeach()
file(CONFIGURE OUTPUT warplens.qrc @ONLY CONTENT
     "<RCC><qresource prefix=\"/fonts\">@fontEntries@</qresource></RCC>")
qt_add_resources(compiledResources ${CMAKE_CURRENT_BINARY_DIR}/warplens.qrc OPTIONS --no-compress)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.hpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
add_library(warplens_app OBJECT ${sources} ${compiledResources})
set_target_properties(warplens_app PROPERTIES AUTOMOC ON AUTOGEN_ORIGIN_DEPENDS OFF)
set_source_files_properties(${compiledResources} PROPERTIES SKIP_AUTOMOC ON)
target_link_libraries(warplens_app PUBLIC warplens_gpu Qt6::Widgets ${CMAKE_DL_LIBS}
                                   PRIVATE CLI11::CLI11 Freetype::Freetype)
target_compile_definitions(warplens_app PUBLIC QT_NO_KEYWORDS
                           PRIVATE WARPLENS_VERSION="${PROJECT_VERSION}" WARPLENS_CUDA_ROOT="${WARPLENS_CUDA_ROOT}")
compile_in_units(warplens_app)
optimize_lightly(warplens_app)
link_core_first(warplens_app INTERFACE)
# Optimizing what moc writes would take longer than it ever runs.
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/warplens_app_autogen/mocs_compilation.cpp
                            PROPERTIES COMPILE_OPTIONS -O0)

add_executable(warplens main.cpp)
target_link_libraries(warplens PRIVATE warplens_app)
# An RPATH, unlike a RUNPATH, also serves the libraries that Qt and its plugins need, which the archive relies on.
target_link_options(warplens PRIVATE LINKER:--disable-new-dtags)
