# For the scripts that run while installing.

# A relative FOLDER is below the prefix.
function(install_as file folder name)
    cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
    file(INSTALL "${file}" DESTINATION "${folder}" RENAME "${name}")
    set(CMAKE_INSTALL_MANIFEST_FILES "${CMAKE_INSTALL_MANIFEST_FILES}" PARENT_SCOPE)
endfunction()

# Installs the copyright notices of the Debian packages that the further arguments, all files, came from.
function(install_notices documentsFolder)
    set(paths "")
    foreach(file IN LISTS ARGN)
        # dpkg may know a file under /lib or under /usr/lib. It finds an exact path much sooner than a pattern.
        file(REAL_PATH "${file}" file)
        string(REGEX REPLACE "^/usr" "" file "${file}")
        list(APPEND paths "${file}" "/usr${file}")
    endforeach()
    execute_process(COMMAND dpkg-query --search ${paths} OUTPUT_VARIABLE owners ERROR_QUIET)
    string(REGEX MATCHALL "(^|\n)[^:\n]+" packages "${owners}")
    list(TRANSFORM packages STRIP)
    list(REMOVE_DUPLICATES packages)
    foreach(package IN LISTS packages)
        if(EXISTS /usr/share/doc/${package}/copyright)
            file(REAL_PATH /usr/share/doc/${package}/copyright notice)
            install_as("${notice}" "${documentsFolder}/notices" ${package}.txt)
        endif()
    endforeach()
    set(CMAKE_INSTALL_MANIFEST_FILES "${CMAKE_INSTALL_MANIFEST_FILES}" PARENT_SCOPE)
endfunction()
