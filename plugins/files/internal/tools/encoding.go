package tools

import (
	"errors"
	"fmt"

	"github.com/paddock-mcp/paddock/plugins/files/internal/text"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/charset"
)

// namedEncoding parses the argument encoding. It returns nil if that is empty.
func namedEncoding(name string) (*charset.Encoding, error) {
	if name == "" {
		return nil, nil
	}
	e, err := charset.Lookup(name)
	if err != nil {
		return nil, sdk.Errorf(sdk.InvalidArgument, "encoding: %v", err).
			WithHint("use a name such as utf-8, utf-16le, windows-1250, shift_jis, gbk or koi8-r; the command iconv converts others")
	}
	return &e, nil
}

// encodingRemark is what follows a file's name in a reply, unless it is plain UTF-8.
func encodingRemark(f text.Format) string {
	switch {
	case f.Certainty == charset.WeakGuess:
		return fmt.Sprintf(" (encoding guessed, on little evidence: %s)", f.Encoding)
	case f.Certainty == charset.Guess:
		return fmt.Sprintf(" (encoding guessed: %s)", f.Encoding)
	case f.Encoding != charset.UTF8:
		return fmt.Sprintf(" (%s)", f.Encoding)
	}
	return ""
}

// textError gives the failures of package text a code and a way forward. The
// format is that of the file, as far as it is known.
func textError(name string, f text.Format, err error) error {
	lacking, lacks := errors.AsType[*charset.EncodeError](err)
	mismatch, mismatched := errors.AsType[*text.MismatchError](err)
	switch {
	case errors.Is(err, text.ErrBinary):
		return notText(name)
	case errors.Is(err, text.ErrWeakGuess):
		return sdk.Errorf(sdk.InvalidArgument, "%s may be in %s, but that is a weak guess, and this change would damage the file if it is wrong", name, f.Encoding).
			WithHint("find the encoding in which read_file shows it rightly, and send that to edit_file as encoding")
	case errors.Is(err, text.ErrSplit):
		return sdk.Errorf(sdk.InvalidArgument, "in %s, %v", name, err).WithHint("replace both")
	case mismatched:
		return sdk.Errorf(sdk.InvalidArgument, "encoding does not fit %s: %v", name, mismatch).
			WithHint("leave encoding out; it says what the file is in, and converts nothing")
	case lacks:
		hint := "leave that character out, or convert the file to UTF-8 first"
		if f.Certainty != charset.Known {
			hint += "; the encoding was guessed, and edit_file takes another as encoding"
		}
		return sdk.Errorf(sdk.InvalidArgument, "%s is in %s, which cannot hold %q (%U)", name, lacking.Encoding, lacking.Char, lacking.Char).
			WithHint("%s", hint)
	}
	return err
}

func notText(name string) error {
	if ext := extension(name); ext == ".doc" || ext == ".xls" || ext == ".ppt" {
		return sdk.Errorf(sdk.Unsupported, "%s is in an old binary Office format, which is not supported", name).
			WithHint("open it in an office program, and save it as %sx", ext)
	}
	return sdk.Errorf(sdk.Unsupported, "%s is a binary file, not text", name).
		WithHint("commands such as file, unzip -l and xxd can look into it; UTF-16 without a BOM needs encoding=utf-16le or utf-16be")
}
