package test

// allowOutside starts a config under which nobody is asked. More keys of [fence] may follow.
const allowOutside = "[fence]\noutside_sandbox = \"allow\"\n"
