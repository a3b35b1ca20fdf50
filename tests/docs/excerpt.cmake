# Fails unless the text of BLOCK stands in SOURCE, spacing aside.

foreach(side BLOCK SOURCE)
  file(READ ${${side}} text)
  string(REGEX REPLACE "[ \n]+" "" ${side}_text "${text}")
endforeach()
string(FIND "${SOURCE_text}" "${BLOCK_text}" position)
if(position LESS 0)
  message(FATAL_ERROR "The manual's excerpt ${BLOCK} is no longer in ${SOURCE}")
endif()
