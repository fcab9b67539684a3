package sheet

import (
	"errors"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/compose"
	"github.com/paddock-mcp/paddock/sdk"
)

func written(t *testing.T, content string) client {
	t.Helper()
	c := start(t, nil)
	if err := c.Write(sdk.WriteRequest{Path: file, Content: content}); err != nil {
		t.Fatal(err)
	}
	return c
}

func TestATableIsTheSameHoweverItWasSaved(t *testing.T) {
	const plain = "name,cost,day\n\"Ash, \"\"J\"\"\nJr\",1234.5,2024-03-09\n=1+1,-0.25,007\n"
	want := unzip(t, written(t, plain).File(file))["xl/worksheets/sheet1.xml"]
	shows(t, want, `state="frozen"`, "<cols>", "<v>1234.5</v>", "<v>45360</v>", "=1+1</t>", "007</t>")
	for name, content := range map[string]string{
		"Windows":    "\uFEFF" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"old Mac":    strings.ReplaceAll(plain, "\n", "\r"),
		"fenced":     "```csv\n" + plain + "```\n",
		"no end":     strings.TrimSpace(plain),
		"German":     "name;cost;day\n\"Ash, \"\"J\"\"\nJr\";1234,5;2024-03-09\n=1+1;-0,25;007\n",
		"hinted":     "sep=;\nname;cost;day\n\"Ash, \"\"J\"\"\nJr\";1234.5;2024-03-09\n=1+1;-0.25;007\n",
		"tabs":       "name\tcost\tday\n\"Ash, \"\"J\"\"\nJr\"\t1234.5\t2024-03-09\n=1+1\t-0.25\t007\n",
		"all quoted": "\"name\",\"cost\",\"day\"\n\"Ash, \"\"J\"\"\nJr\",\"1234,5\",\"2024-03-09\"\n\"=1+1\",\"-0,25\",\"007\"\n",
		"typed":      "name, cost, day\n\"Ash, \"\"J\"\"\nJr\", 1234.5, 2024-03-09\n=1+1, -0.25, 007\n",
		"Markdown":   "| name | cost | day |\n|---|--:|---|\n| Ash, \"J\"<br>Jr | 1234.5 | 2024-03-09 |\n| =1+1 | **-0.25** | 007 |\n",
	} {
		if got := unzip(t, written(t, content).File(file))["xl/worksheets/sheet1.xml"]; got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", name, got, want)
		}
	}
}

func TestAwkwardTablesLoseNothing(t *testing.T) {
	for content, want := range map[string]string{
		"amount\n1,5\n22,75\n":              "| 3 | 22.75 |",
		"a;b\n1.234,50;2.000\n":             "| 2 | 1,234.50 | 2,000 |",
		"a,b\n\"Hi\" she said,5\" nail\n":   `| 2 | "Hi" she said | 5" nail |`,
		"Sales; by year\n\na,b\n1,2\n3,4\n": "| 1 | Sales; by year |  |\n| 3 | a | b |",
		"a,b\nx|y,c;d\n":                    `| 2 | x\|y | c;d |`,
		"":                                  "(empty)",
	} {
		shows(t, written(t, content).text(sdk.ReadRequest{}), want)
	}
	err := start(t, nil).Write(sdk.WriteRequest{Path: file, Content: "a,b\n1,\"open\n2,3\n"})
	fails(t, err, sdk.InvalidArgument, "line 2")
}

func TestJSONIsNotTakenForCSV(t *testing.T) {
	for _, content := range []string{`[["a", "b"], [1, 2]]`, "{\n  \"a\": 1\n}\n"} {
		fails(t, start(t, nil).Write(sdk.WriteRequest{Path: file, Content: content}), sdk.InvalidArgument, "JSON")
	}
	shows(t, written(t, "[1],[2]\n").text(sdk.ReadRequest{}), "| 1 | [1] | [2] |")
}

func TestHeadingsNameSheets(t *testing.T) {
	const table = "\n\n| a |\n|---|\n| 1 |\n\n"
	long := strings.Repeat("n", 40)
	c := written(t, "# Title\n\nIntro.\n\n## Q1/Q2"+table+"## q1/q2"+table+"### More"+table+"## "+long+table)
	shows(t, c.text(sdk.ReadRequest{}), "## Sheet: Q1-Q2\n", "| 1 | a |", "Intro.", "## Sheet: q1-q2 (2)\n", "| 4 | More |", "## Sheet: "+long[:31]+"\n")
}

func TestAMacroWorkbookSaysThatItIsOne(t *testing.T) {
	c := start(t, nil)
	if err := c.Write(sdk.WriteRequest{Path: "b.XLSM", Content: "a"}); err != nil {
		t.Fatal(err)
	}
	shows(t, unzip(t, c.File("b.XLSM"))["[Content_Types].xml"], "macroEnabled")
}

func FuzzWrite(f *testing.F) {
	f.Add("a;b\n\"x\ny\";1,5\n")
	f.Add("## S\n\n| a |\n|---|\n| =1 |\n")
	f.Fuzz(func(t *testing.T, content string) {
		data, _, err := compose.Workbook(strings.ToValidUTF8(content, ""), false)
		if errors.Is(err, sdk.InvalidArgument) || errors.Is(err, sdk.TooLarge) {
			return
		}
		for _, xml := range unzip(t, string(data)) {
			lacks(t, xml, "<f>")
		}
		if _, err := read(t.Context(), nil, data, sdk.ReadRequest{}); err != nil {
			t.Fatal(err)
		}
	})
}
