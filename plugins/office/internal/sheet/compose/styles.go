package compose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/patch"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

type style struct {
	role                role
	code                string
	wrap, right, struck bool
}

// styles lists a workbook's styles by index. The first is the plain one.
type styles []style

func (all *styles) index(s style) int {
	if !slices.Contains(*all, s) {
		*all = append(*all, s)
	}
	return slices.Index(*all, s)
}

// Font 1, fill 2 and border 1 are the header's, and fonts 2 and 3 are 0 and 1 struck.
// Excel reserves the first two fills.
const palette = `<fonts count="4"><font><sz val="11"/><name val="Calibri"/><family val="2"/></font>` +
	`<font><b/><sz val="11"/><name val="Calibri"/><family val="2"/></font>` +
	`<font><strike/><sz val="11"/><name val="Calibri"/><family val="2"/></font>` +
	`<font><b/><strike/><sz val="11"/><name val="Calibri"/><family val="2"/></font></fonts>` +
	`<fills count="3"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill>` +
	`<fill><patternFill patternType="solid"><fgColor rgb="FFE8EDF4"/></patternFill></fill></fills>` +
	`<borders count="2"><border><left/><right/><top/><bottom/><diagonal/></border>` +
	`<border><left/><right/><top/><bottom style="thin"><color rgb="FF8A97A8"/></bottom><diagonal/></border></borders>` +
	`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>`

func (all styles) xml() string {
	var formats, xfs strings.Builder
	ids := map[string]int{"": 0}
	for _, s := range all {
		if _, ok := ids[s.code]; !ok {
			ids[s.code] = patch.FirstFormatID + len(ids) - 1
			fmt.Fprintf(&formats, `<numFmt numFmtId="%d" formatCode="%s"/>`, ids[s.code], xmltree.Escape(s.code))
		}
		xfs.WriteString(s.xml(ids[s.code]))
	}
	list := ""
	if formats.Len() > 0 {
		list = fmt.Sprintf(`<numFmts count="%d">%s</numFmts>`, len(ids)-1, formats.String())
	}
	return fmt.Sprintf(`<styleSheet xmlns="%s">%s%s<cellXfs count="%d">%s</cellXfs>`+
		`<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`,
		patch.Namespace, list, palette, len(all), xfs.String())
}

func (s style) xml(formatID int) string {
	font, look := 0, `fillId="0" borderId="0"`
	if s.role == header || s.role == caption {
		font = 1
	}
	if s.role == header {
		look = `fillId="2" borderId="1" applyFill="1" applyBorder="1"`
	}
	if s.struck {
		font += 2
	}
	align := `vertical="top"`
	if s.right {
		align += ` horizontal="right"`
	}
	if s.wrap {
		align += ` wrapText="1"`
	}
	return fmt.Sprintf(`<xf numFmtId="%d" fontId="%d" %s xfId="0" applyNumberFormat="%d" applyFont="1" applyAlignment="1"><alignment %s/></xf>`,
		formatID, font, look, min(formatID, 1), align)
}
