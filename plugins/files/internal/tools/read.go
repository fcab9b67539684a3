package tools

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/files/internal/picture"
	"github.com/paddock-mcp/paddock/plugins/files/internal/text"
	"github.com/paddock-mcp/paddock/sdk"
)

const (
	maxLines = 2000
	// replyBytes is the JSON that a reply of 1 MB has room for, besides its notes.
	replyBytes = 960_000
	// imageBytes is what it has room for, after base64 and its text.
	imageBytes = 640_000
)

type readArgs struct {
	Path     string `json:"path" jsonschema:"File; ~ and relative paths work in all tools"`
	Offset   int    `json:"offset,omitempty" jsonschema:"First line, from 1; -N is the last N"`
	Limit    int    `json:"limit" default:"400" min:"1" max:"2000" jsonschema:"Lines"`
	Pages    string `json:"pages,omitempty" jsonschema:"PDF pages or slides: 3-5,9"`
	Sheet    string `json:"sheet,omitempty" jsonschema:"Sheet name"`
	Range    string `json:"range,omitempty" jsonschema:"Cells, with formulas: A1:C9"`
	AsImage  bool   `json:"as_image,omitempty" jsonschema:"Draw the one PDF page in pages"`
	Encoding string `json:"encoding,omitempty" jsonschema:"If guessed wrong: gbk; shows an .eml's source"`

	ShowChanges bool `json:"show_changes,omitempty" jsonschema:"Word's tracked changes"`
}

func readFile(ctx context.Context, c *sdk.Call, in readArgs) (sdk.Result, error) {
	v, err := read(ctx, c, in, imageBytes)
	if err != nil {
		return sdk.Result{}, err
	}
	return sdk.Result{Text: fitReply(room(c), v.images, v.render), Images: v.images}, nil
}

type readFilesArgs struct {
	Paths []string `json:"paths" min:"1" max:"50" jsonschema:"Files"`
}

func readFiles(ctx context.Context, c *sdk.Call, in readFilesArgs) (sdk.Result, error) {
	var result sdk.Result
	views := make([]view, len(in.Paths))
	imageRoom := imageBytes
	for i, path := range in.Paths {
		v, err := read(ctx, c, readArgs{Path: path, Limit: maxLines}, imageRoom/max(imageNames(in.Paths[i:]), 1))
		if err != nil {
			v = view{message: path + ": " + sdk.AsError(err).Text()}
		}
		for _, image := range v.images {
			result.Images, imageRoom = append(result.Images, image), imageRoom-len(image.Data)
		}
		views[i] = v.fitted(room(c))
	}
	result.Text = fitReply(room(c), result.Images, func(room int) string { return strings.Join(share(views, room), "\n\n") })
	return result, nil
}

// fitReply renders with as much of room as a reply of 1 MB has beside the images.
// Paddock would cut a longer text, whose heading would then name lines it lacks.
func fitReply(room int, images []sdk.Image, render func(room int) string) string {
	const widestChar = len(`\u0000`)
	left := replyBytes
	for _, image := range images {
		left -= base64.StdEncoding.EncodedLen(len(image.Data))
	}
	for room = min(room, left); room*widestChar > left; room = room * 3 / 4 {
		text := render(room)
		if encoded, _ := json.Marshal(text); len(encoded) <= left { // a string always encodes
			return text
		}
	}
	return render(room)
}

func imageNames(paths []string) (n int) {
	for _, path := range paths {
		switch extension(path) {
		case ".png", ".jpg", ".jpeg", ".gif", ".webp":
			n++
		}
	}
	return n
}

// share renders views in equal parts of room. What a short one leaves over goes
// to the longer ones.
func share(views []view, room int) []string {
	texts, order := make([]string, len(views)), make([]int, len(views))
	for i, v := range views {
		texts[i], order[i] = v.render(room), i
	}
	slices.SortStableFunc(order, func(a, b int) int { return len(texts[a]) - len(texts[b]) })
	for done, i := range order {
		if part := room / (len(views) - done); chars(texts[i]) > part {
			texts[i] = views[i].render(part)
		}
		room -= chars(texts[i]) + len("\n\n")
	}
	return texts
}

func read(ctx context.Context, c *sdk.Call, in readArgs, imageRoom int) (view, error) {
	f, err := c.Open(ctx, in.Path)
	if err != nil {
		return view{}, suggest(ctx, c, in.Path, err)
	}
	defer f.Close()
	if isOpaque(c, f.Name()) || c.HasFormat(f.Name()) && in.Encoding == "" {
		return readDocument(ctx, c, f.Name(), in, imageRoom)
	}
	start, err := head(f)
	if err != nil {
		return view{}, err
	}
	isImage := picture.Is(start)
	switch {
	case in.Pages != "" || in.Sheet != "" || in.Range != "" || in.AsImage && !isImage:
		return view{}, sdk.Errorf(sdk.InvalidArgument, "pages, sheet, range and as_image are for documents, and %s is not one", f.Name()).
			WithHint("offset and limit choose lines of text")
	case in.ShowChanges:
		return view{}, notADocument("show_changes", f.Name())
	case isImage:
		data, err := readAll(f)
		if err != nil {
			return view{}, err
		}
		return showImage(f.Name(), data, imageRoom)
	}
	return readText(ctx, f, start, in)
}

func notADocument(argument, name string) error {
	return sdk.Errorf(sdk.InvalidArgument, "%s is for documents, and %s is not one", argument, name)
}

func readText(ctx context.Context, f *os.File, start []byte, in readArgs) (view, error) {
	named, err := namedEncoding(in.Encoding)
	if err != nil {
		return view{}, err
	}
	info, err := f.Stat()
	if err != nil {
		return view{}, err
	}
	var content io.ReaderAt = f
	size := info.Size()
	// Files such as those of /proc do not have the size that they claim.
	if len(start) == text.SampleSize && size < text.SampleSize {
		if start, err = readAll(f); err != nil {
			return view{}, err
		}
	}
	if len(start) != text.SampleSize {
		content, size = bytes.NewReader(start), int64(len(start))
	}
	page, err := text.ReadPage(ctx, content, size, named, in.Offset, in.Limit)
	return view{name: f.Name(), offset: in.Offset, Page: page}, textError(f.Name(), page.Format, err)
}

func readDocument(ctx context.Context, c *sdk.Call, name string, in readArgs, imageRoom int) (view, error) {
	excerpt, err := c.ReadDocument(ctx, sdk.ReadRequest{
		Path: name, Pages: in.Pages, Sheet: in.Sheet, Range: in.Range, AsImage: in.AsImage, Offset: in.Offset, Limit: in.Limit,
		ShowChanges: in.ShowChanges, Uncounted: true,
	})
	if err != nil {
		return view{}, err
	}
	if excerpt.Image != nil {
		v, err := showImage(name, excerpt.Image.Data, imageRoom)
		v.message = strings.Join(append([]string{v.message}, excerpt.Lines...), "\n")
		return v, err
	}
	page := text.Page{Lines: excerpt.Lines[:min(len(excerpt.Lines), in.Limit)], First: max(excerpt.First, 1), Total: excerpt.Total}
	for i, line := range page.Lines {
		page.Lines[i] = text.Cut([]byte(line))
	}
	return view{name: name, offset: in.Offset, Page: page}, nil
}

func showImage(name string, data []byte, maxBytes int) (view, error) {
	p, err := picture.Fit(data, maxBytes)
	if errors.Is(err, picture.ErrTooLarge) {
		return view{}, sdk.Errorf(sdk.TooLarge, "the image %s has %v; the limit is %d megapixels, and what fits in one reply",
			name, err, picture.MaxPixels/1_000_000)
	} else if err != nil {
		return view{}, sdk.Errorf(sdk.Unsupported, "%s is a damaged image: %v", name, err)
	}
	message := fmt.Sprintf("%s: image of %dx%d pixels, %d bytes", name, p.Original.X, p.Original.Y, len(data))
	if p.Shrunk {
		message += fmt.Sprintf("; shrunk to fit the reply, as %s of %dx%d", p.MIME, p.Size.X, p.Size.Y)
		go debug.FreeOSMemory() // an idle process would keep the pixels for minutes
	}
	return view{message: message, images: []sdk.Image{{MIME: p.MIME, Data: p.Data}}}, nil
}
