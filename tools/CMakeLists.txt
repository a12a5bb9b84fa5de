# The programs that fit tables of constants. README.md lists them.
add_custom_target(tools)
