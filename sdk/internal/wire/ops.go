package wire

// What the core starts a call with. The three document operations are also
// requests, with which a plugin reaches another's format.
const (
	OpTool          = "tool"           // the arguments -> sdk.Result
	OpReadDocument  = "document.read"  // sdk.ReadRequest -> sdk.Excerpt
	OpWriteDocument = "document.write" // sdk.WriteRequest -> bytes
	OpEditDocument  = "document.edit"  // sdk.EditRequest -> sdk.Edited
	OpWarmUp        = "warm_up"        // Nothing -> Nothing
)

// What a plugin may ask of the core.
const (
	OpResolve     = "path.resolve"   // a path -> sdk.PathInfo
	OpTree        = "path.tree"      // a path -> Tree
	OpLock        = "path.lock"      // paths -> Nothing
	OpCheck       = "change.check"   // []sdk.Change -> Nothing
	OpPrepare     = "change.prepare" // []host.Step -> Prepared
	OpFindProgram = "program.find"   // a name -> its path
	OpCheckHost   = "host.check"     // a host -> Nothing
	OpRun         = "command.finish" // sdk.Command -> sdk.Outcome
	OpNote        = "call.note"      // a text -> Nothing
)

// Nothing is the body of a reply that only says yes.
type Nothing struct{}

// Tree is a folder that a plugin may walk.
type Tree struct {
	Root    string   `json:"root"`
	Denied  []string `json:"denied,omitempty"`  // the real paths below Root to keep out of
	Private []string `json:"private,omitempty"` // those that raise a privacy dialog

	GitIgnore string `json:"git_ignore,omitempty"` // the content of git's global ignore file
}

// Prepared says that changes were judged, locked and saved for undo.
type Prepared struct {
	Targets []Target `json:"targets"` // one for each change
	// TempPrefix starts the name of each temporary file, which must lie beside
	// a target. The core removes any that a killed plugin leaves.
	TempPrefix string `json:"temp_prefix"`
}

// Target holds the real paths of one change.
type Target struct {
	Path string `json:"path"`
	To   string `json:"to,omitempty"`
}
