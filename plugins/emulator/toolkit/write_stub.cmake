# Writes SOURCE, with an empty function for each that LIBRARY exports.
execute_process(COMMAND ${NM} --dynamic --defined-only ${LIBRARY} OUTPUT_VARIABLE symbols
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " T [^\n]+" functions "${symbols}")
list(TRANSFORM functions REPLACE " T (.+)" "void \\1(void) {}\n")
file(WRITE ${SOURCE} ${functions})
