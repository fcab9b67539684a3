package tools

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// inertTypes are shown and never run. Missing on purpose are web pages and SVG, whose scripts could
// pass allow_hosts; office formats made for macros; playlists; and archives, which unpack themselves.
var inertTypes = strings.Fields(`
	.pdf .txt .text .md .markdown .log .csv .tsv .json .rtf .epub
	.docx .xlsx .pptx .odt .ods .odp .pages .numbers .key
	.png .jpg .jpeg .gif .webp .avif .heic .heif .tif .tiff .bmp .ico
	.mp3 .m4a .aac .wav .aif .aiff .flac .ogg .opus .mp4 .m4v .mov .webm .mkv .avi .mpg .mpeg`)

// packageTypes are folders that macOS runs or installs.
var packageTypes = strings.Fields(`
	.app .appex .action .bundle .framework .kext .mdimporter .mpkg .pkg .playground .plugin .prefpane
	.qlgenerator .saver .scptd .service .wdgt .workflow .xcodeproj .xcworkspace .xpc`)

// programMagic starts scripts, ELF and Mach-O programs, and Finder's aliases. Some desktops go by
// content and not by name.
var programMagic = []string{
	"#!", "\x7fELF", "\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe", "\xca\xfe\xba\xbe", "MZ\x90\x00", "book\x00\x00\x00\x00mark",
}

var desktopEntry = regexp.MustCompile(`\A(?:\s|#.*\n)*\[(?:KDE )?Desktop Entry\]`)

// steeringAttributes can make the desktop choose another app than the file's name calls for.
var steeringAttributes = []string{"com.apple.LaunchServices.OpenWith", "com.apple.ResourceFork", "user.mime_type"}

func extension(path string) string {
	return strings.ToLower(filepath.Ext(strings.TrimPrefix(filepath.Base(path), ".")))
}

// riskOf says why opening the real path could run code, or returns "" if it only shows something.
func riskOf(path string) (string, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return "", err
	case isSteered(file):
		return "it has an attribute that chooses the app to open it", nil
	case info.IsDir() && isPackage(path):
		return "it is an app or a package, not a plain folder", nil
	case info.IsDir():
		return "", nil
	case !slices.Contains(inertTypes, extension(path)):
		return "its type is not on the list of documents, images and media", nil
	case !info.Mode().IsRegular() || info.Mode()&0o111 != 0:
		return "it is executable", nil
	}
	head, err := io.ReadAll(io.LimitReader(file, 4096))
	if desktopEntry.Match(head) || slices.ContainsFunc(programMagic, func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }) {
		return "its content is a program or a launcher, whatever its name says", nil
	}
	return "", err
}

func isPackage(folder string) bool {
	_, err := os.Lstat(filepath.Join(folder, "Contents", "Info.plist"))
	return err == nil || slices.Contains(packageTypes, extension(folder))
}

func isSteered(file *os.File) bool {
	fd := int(file.Fd())
	var finderInfo [32]byte
	if n, err := unix.Fgetxattr(fd, "com.apple.FinderInfo", finderInfo[:]); err == nil && n == len(finderInfo) {
		const isAlias, isBundle = 0x8000, 0x2000
		if binary.BigEndian.Uint16(finderInfo[8:])&(isAlias|isBundle) != 0 || string(finderInfo[:4]) == "APPL" {
			return true
		}
	}
	return slices.ContainsFunc(steeringAttributes, func(name string) bool {
		size, err := unix.Fgetxattr(fd, name, nil)
		return err == nil && size > 0
	})
}
