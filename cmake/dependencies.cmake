find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(WEFT_CK REQUIRED IMPORTED_TARGET ck)
