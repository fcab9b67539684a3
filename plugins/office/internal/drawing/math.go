package drawing

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// Math writes an m:oMath or m:oMathPara element as LaTeX between dollar signs.
// Symbols stay the Unicode characters that they are.
func Math(n *xmltree.Node) string {
	var equations []string
	if n.Name() == "m:oMath" {
		if text := strings.TrimSpace(latex(n)); text != "" {
			return "$" + text + "$"
		}
		return ""
	}
	for equation := range n.Descendants("m:oMath") {
		equations = append(equations, Math(equation))
	}
	return strings.Join(equations, "\n")
}

func latex(n *xmltree.Node) string {
	var text strings.Builder
	for c := range n.Children() {
		text.WriteString(mathElement(c))
	}
	return text.String()
}

func mathElement(n *xmltree.Node) string {
	arg := func(name string) string { return latex(n.Child("m:" + name)) }
	setting := func(name, otherwise string) string {
		if s := n.Child(n.Name()+"Pr", "m:"+name); s != nil {
			return s.Attr("val")
		}
		return otherwise
	}
	scripts := func() string { return script("_", arg("sub")) + script("^", arg("sup")) }
	switch n.Name() {
	case "m:t", "w:t":
		return plainLetters(n.Text())
	case "w:del", "w:moveFrom":
		return ""
	case "m:f":
		if setting("type", "") == "noBar" {
			return "{" + arg("num") + ` \atop ` + arg("den") + "}"
		}
		return `\frac{` + arg("num") + "}{" + arg("den") + "}"
	case "m:sSub", "m:sSup", "m:sSubSup":
		return arg("e") + scripts()
	case "m:sPre":
		return "{}" + scripts() + arg("e")
	case "m:nary":
		return setting("chr", "∫") + scripts() + " " + arg("e")
	case "m:rad":
		if degree := arg("deg"); degree != "" {
			return `\sqrt[` + degree + "]{" + arg("e") + "}"
		}
		return `\sqrt{` + arg("e") + "}"
	case "m:d":
		return setting("begChr", "(") + joined(n, "m:e", setting("sepChr", "|"), latex) + setting("endChr", ")")
	case "m:func":
		return arg("fName") + " " + arg("e")
	case "m:limLow":
		return arg("e") + script("_", arg("lim"))
	case "m:limUpp":
		return arg("e") + script("^", arg("lim"))
	case "m:acc":
		return cmp.Or(accents[setting("chr", "")], `\hat`) + "{" + arg("e") + "}"
	case "m:bar":
		if setting("pos", "bot") == "top" {
			return `\overline{` + arg("e") + "}"
		}
		return `\underline{` + arg("e") + "}"
	case "m:eqArr":
		return joined(n, "m:e", ` \\ `, latex)
	case "m:m":
		row := func(r *xmltree.Node) string { return joined(r, "m:e", " & ", latex) }
		return `\begin{matrix}` + joined(n, "m:mr", ` \\ `, row) + `\end{matrix}`
	}
	return latex(n)
}

var accents = map[string]string{
	"\u0303": `\tilde`, "\u0304": `\bar`, "\u0305": `\bar`, "\u0307": `\dot`, "\u0308": `\ddot`, "\u20d7": `\vec`,
}

func script(mark, text string) string {
	switch utf8.RuneCountInString(text) {
	case 0:
		return ""
	case 1:
		return mark + text
	}
	return mark + "{" + text + "}"
}

func joined(n *xmltree.Node, name, separator string, write func(*xmltree.Node) string) string {
	var parts []string
	for c := range n.All(name) {
		parts = append(parts, write(c))
	}
	return strings.Join(parts, Clip(separator, 4))
}

// plainLetters undoes PowerPoint's habit of storing x as the italic 𝑥.
func plainLetters(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= 0x1D400 && r <= 0x1D7FF {
			r, _ = utf8.DecodeRuneInString(norm.NFKC.String(string(r)))
		}
		return r
	}, text)
}
