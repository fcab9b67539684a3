package markdown

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"image"
	_ "image/gif" // A format is decoded once its package is linked in.
	"image/jpeg"
	"image/png"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	_ "golang.org/x/image/bmp"  // As above.
	_ "golang.org/x/image/tiff" // As above.
	_ "golang.org/x/image/webp" // As above.

	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/exif"
)

// maxPixels bounds the memory for an image that has to be converted.
const maxPixels = 50_000_000

// Image is an upright picture in a format that every office program shows.
type Image struct {
	Data          []byte
	Format        string // "png", "jpeg" or "gif"
	Width, Height int    // in pixels
}

// LoadImage reads the picture that a span of a document refers to. A relative
// path is tried beside the document, and then in the call's folder.
func LoadImage(ctx context.Context, c *sdk.Call, document, ref string) (Image, error) {
	if header, encoded, ok := strings.Cut(ref, ";base64,"); ok && strings.HasPrefix(header, "data:") {
		data, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil {
			return Image{}, sdk.Errorf(sdk.InvalidArgument, "an image's data: address is not valid base64")
		}
		return DecodeImage("in a data: address", data)
	}
	candidates := imagePaths(document, ref)
	for _, path := range candidates {
		if data, err := c.ReadFile(ctx, path); err == nil {
			return DecodeImage(path, data)
		} else if !errors.Is(err, sdk.NotFound) {
			return Image{}, err
		}
	}
	return Image{}, sdk.Errorf(sdk.NotFound, "the image %s does not exist", candidates[0]).
		WithHint("give its absolute path, or one relative to the document")
}

func imagePaths(document, ref string) []string {
	names := []string{strings.TrimPrefix(ref, "file://")}
	if plain, err := url.PathUnescape(names[0]); err == nil && plain != names[0] {
		names = append(names, plain)
	}
	if filepath.IsAbs(names[0]) || strings.HasPrefix(names[0], "~/") {
		return names
	}
	var paths []string
	for _, name := range names {
		paths = append(paths, filepath.Join(filepath.Dir(document), name))
	}
	return append(paths, names...)
}

// DecodeImage makes an [Image] of a file's content. The name is for errors.
func DecodeImage(name string, data []byte) (Image, error) {
	unreadable := sdk.Errorf(sdk.Unsupported, "the image %s is damaged, or is not PNG, JPEG, GIF, WebP, BMP or TIFF", name)
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil || config.Width < 1 || config.Height < 1 {
		return Image{}, unreadable
	}
	// Office programs differ on whether they obey EXIF, so the pixels are turned instead.
	orientation := exif.OrientationOf(data)
	if orientation == exif.Upright && slices.Contains([]string{"png", "jpeg", "gif"}, format) {
		return Image{data, format, config.Width, config.Height}, nil
	}
	if config.Width > maxPixels/config.Height {
		return Image{}, sdk.Errorf(sdk.TooLarge, "the image %s has more than %d million pixels", name, maxPixels/1_000_000)
	}
	picture, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return Image{}, unreadable
	}
	var out bytes.Buffer
	if format == "jpeg" {
		picture = orientation.Undo(picture)
		err = jpeg.Encode(&out, picture, &jpeg.Options{Quality: 90})
	} else {
		format, err = "png", png.Encode(&out, picture)
	}
	return Image{out.Bytes(), format, picture.Bounds().Dx(), picture.Bounds().Dy()}, err
}
