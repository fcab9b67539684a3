package query

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/paddock-mcp/paddock/plugins/office/internal/cache"
	"github.com/paddock-mcp/paddock/plugins/office/internal/guard"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/sdktest"
)

type client struct {
	*sdktest.Client
	t testing.TB
}

func start(t testing.TB, bounds limits, files sdktest.Files) client {
	t.Helper()
	g := guard.Guard{Memory: guard.ProcessMemory, Grace: time.Minute, Stuck: func() {}}
	return client{sdktest.Start(t, &sdk.Plugin{
		Name: "office", Needs: sdk.Needs{Read: true}, Tools: []sdk.Tool{tool(g, cache.New(1<<20), bounds)},
	}, files), t}
}

// ask gives a result's rows, as "a|b; c|d", and its notes.
func (c client) ask(path, sql string) (rows, notes string) {
	c.t.Helper()
	result, err := c.Call("query_table", sdktest.Args{"path": path, "sql": sql})
	if err != nil {
		c.t.Fatalf("%s, of %s: %v", sql, path, err)
	}
	body, notes, _ := strings.Cut(result.Text, "\n\n")
	lines := strings.Split(body, "\n")[2:]
	for i, line := range lines {
		lines[i] = strings.ReplaceAll(line[2:len(line)-2], " | ", "|")
	}
	return strings.Join(lines, "; "), notes
}

func (c client) check(path, sql, wantRows, wantNote string) {
	c.t.Helper()
	if rows, notes := c.ask(path, sql); rows != wantRows || !strings.Contains(notes, wantNote) || wantNote == "" && notes != "" {
		c.t.Errorf("%s, of %s:\n got %s\n%s\nwant %s\n%s", sql, path, rows, notes, wantRows, wantNote)
	}
}

func (c client) fails(path, sql string, code sdk.Code, words string) {
	c.t.Helper()
	if _, err := c.Call("query_table", sdktest.Args{"path": path, "sql": sql}); !errors.Is(err, code) || !strings.Contains(sdk.AsError(err).Text(), words) {
		c.t.Errorf("%s, of %s: got %v, want %s with %q", sql, path, err, code, words)
	}
}

const (
	salesHeader = "Region,Name,Zip,Amount,Date\n"
	salesNorth  = "North,Müller,00123,1234.5,2024-03-09\nNorth,Zoë,90001,-2000,2024-12-25\n"
	salesSouth  = "South,\"Lee, Ann\",04567,10.25,2024-04-01\nSouth,Dan,12345,15000.75,2025-01-02\n"
	sales       = salesHeader + salesNorth + salesSouth
)

func TestATableAsPeopleSaveItGivesTheSameAnswer(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sales)
	respelled := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(sales) }
	cases := map[string]struct{ text, note string }{
		"clean":           {sales, ""},
		"windows":         {"\uFEFF" + respelled("\n", "\r\n"), ""},
		"utf-16":          {wide, ""},
		"windows-1252":    {respelled("ü", "\xfc", "ë", "\xeb"), "encoding was guessed"},
		"decomposed":      {respelled("ü", "u\u0308"), ""},
		"padded":          {respelled("North,", " North ,", "Amount", "AMOUNT "), ""},
		"empty rows":      {salesHeader + "\n" + salesNorth + ",,,,\n  \n" + salesSouth + ",,,,\n", ""},
		"empty columns":   {"," + strings.TrimSuffix(respelled("\n", ",\n,"), ","), ""},
		"from a chat":     {"```csv\r\n" + respelled("\n", "\r\n") + "```\r\n", ""},
		"title":           {"Sales 2024\n\n" + sales, "1 row above row 3"},
		"export details":  {"Report,Sales,v2\nExported,2024-05-01,by Ann\n\n" + sales, "2 rows above row 4"},
		"group names":     {"Who,,Where,What,\n" + sales, "1 row above row 2"},
		"units":           {salesHeader + ",,,EUR,(UTC)\n" + salesNorth + salesSouth, "row 2 gives units"},
		"joined exports":  {salesHeader + salesNorth + salesHeader + salesSouth, "repeating the header"},
		"total":           {sales + "Total,,,14245.5,\n", "total row, so that sums do not count it twice: row 6 (Total | 14245.5)"},
		"outdated total":  {sales + "\n,Grand total:,,99,\n", "total row"},
		"nameless total":  {sales + ",,,14245.50,\n", "total row"},
		"total and more":  {sales + "Summe,,,14245.5,\nAverage,,,3561.38,\nSource: the ledger\n", "1 row of text below"},
		"subtotals":       {salesHeader + salesNorth + "North total,,,-765.5,\n" + salesSouth + "South total,,,15011,\nTotal,,,14245.5,\n", "row 4 (North total"},
		"group totals":    {salesHeader + salesNorth + "North,Total,,-765.5,\n" + salesSouth + "South,Total,,15011,\n", "row 4 (North | Total"},
		"remarks":         {sales + "\nAmounts are net.\nSee the ledger.\n", "2 rows of text below"},
		"accountant's":    {respelled("1234.5", `"$1,234.50"`, "-2000", `"($2,000.00)"`), ""},
		"american dates":  {respelled("2024-03-09", "3/9/2024", "2024-12-25", "12/25/2024"), ""},
		"european dates":  {respelled("2024-03-09", "09/03/2024", "2024-12-25", "25/12/2024"), ""},
		"dates in words":  {respelled("2024-03-09", "9 Mar 2024"), ""},
		"decimal commas":  {respelled("1234.5", "1.234,5", "-2000", "-2.000", ",", ";", ".", ",", "2024-03-09", "09.03.2024"), ""},
		"tabs, unquoted":  {respelled(`"Lee, Ann"`, "Lee, Ann", ",", "\t"), ""},
		"a signed amount": {respelled("1234.5", "+1234.5"), ""},
	}
	files := sdktest.Files{}
	for name, c := range cases {
		files[name+".csv"] = c.text
	}
	c := start(t, standard, files)
	for name, want := range cases {
		c.check(name+".csv", `select Region, count(*), sum(Amount), min(Zip), min(Date), sum(Name = 'Müller') from data group by 1`,
			"North|2|-765.5|00123|2024-03-09|1; South|2|15011|04567|2024-04-01|0", want.note)
	}
}

func TestASecondTableIsPointedOut(t *testing.T) {
	const costs = "Item,Cost\nRent,900\nPower,80\n"
	c := start(t, standard, sdktest.Files{"bare.csv": sales + "\n" + costs, "titled.csv": sales + "Total,,,14245.5,\n,,,,\nCosts\n" + costs})
	c.check("bare.csv", "select count(*) from data where rowid < 7", "4", "row 7 looks like the header of a second table")
	c.check("titled.csv", "select count(*) from data where rowid < 6", "4", "row 9 looks like the header of a second table")
	for _, one := range []string{
		"Region,Amount\nNorth,5\nNorth,7\n\nSouth,pending\nSouth,9\nSouth,3\n",
		"Item,Size\nShirt,M\nVest,L\n\nCoat,XL\nShoe,42\nHat,S\n",
	} {
		start(t, standard, sdktest.Files{"one.csv": one}).check("one.csv", "select count(*) from data", "5", "")
	}
	const joined = "Name,Zip\nAnn,12345\nBo,12346\nName,Zip\nCy,SW1A 1AA\nDi,12347\n"
	if _, notes := start(t, standard, sdktest.Files{"one.csv": joined}).ask("one.csv", "select count(*) from data"); strings.Contains(notes, "second") {
		t.Error(notes)
	}
}

func TestDataThatResemblesSomethingElseIsKept(t *testing.T) {
	for _, tc := range []struct{ text, sql, rows, note string }{
		{"Firm,City,Paid\nShell,London,5\nTotal Care Ltd,Leeds,5\nTotal,Paris,7\n", "select count(*) from data", "3", ""},
		{"Firm,Paid\nShell,5\nTotal,7\nBP,1\n", "select count(*) from data", "3", "kept, though it may be a total row: row 3"},
		{"Firm,Paid\nTotal,6\nShell,5\nBP,1\n", "select count(*) from data", "3", "kept, though it may be a total row: row 2"},
		{"Firm,Paid\nShell,5\nTotal Care,5\n", "select count(*) from data", "2", ""},
		{"Land,Sex,N\nUK,F,1\nUK,M,2\nUK,Total,3\nUS,F,1\n", "select N from data where Sex = 'Total'", "3", ""},
		{"N\n1\n2\n3\n", "select sum(N) from data", "6", ""},
		{"Name,Age\nAnn,3\nBob\n", "select count(*) from data", "2", ""},
		{"Name,,City\nAnn,x,Leeds\nBob,y,York\n", "select Name, B from data", "Ann|x; Bob|y", ""},
		{"Name,Paid\nAnn,pending\nBob,2\nCy,4\nDi,6\n", "select count(*), avg(Paid) from data", "4|4", `text among its numbers, which compares as greater than any: "pending" in row 2`},
		{"Region,2023,2024\nNorth,1,2\nSouth,3,4\n", `select sum("2024") from data`, "6", ""},
		{"Shop,1,2,3\nNorth,7,2,9\nSouth,3,4,1\n", `select sum("2") from data`, "6", ""},
		{"Ann,12.5\nBob,3\nCy,1\n", "select sum(B) from data", "16.5", "no header row"},
		{"Ann,1984\nBob,1991\n", "select count(*) from data", "2", "no header row"},
		{"Shop,2024,,\n,Q1,Q2,Q3\nA,5,2,1\nB,3,4,1\n", "select Shop from data where Q2 = 4", "B", "1 row above"},
		{"Exported by,Ann\n\nItem,Cost\nTea,3\nJam,4\n", "select sum(Cost) from data", "7", "1 row above"},
		{"a,A,a_2,\n1,2,3,4\n", "select a, A_3, a_2, D from data", "1|2|3|4", "row 2 goes on past the header"},
		{"Item,Date\nTea,45360\n", "select date(Date + 2415018.5) from data", "2024-03-09", "may be a spreadsheet's dates"},
		{"Item,Cost\n", "select count(*), sum(Cost) from data", "0|", ""},
		{"\"Net\n\"\"amount\"\"\",x'); --\n1,2\n", `select "Net ""amount""", "x'); --" from data`, "1|2", ""},
	} {
		start(t, standard, sdktest.Files{"a.csv": tc.text}).check("a.csv", tc.sql, tc.rows, tc.note)
	}
}

func TestAColumnIsTypedByAllOfItsValues(t *testing.T) {
	for _, tc := range []struct{ values, want, note string }{
		{"1 2", "1|integer; 2|integer", ""},
		{"10 2.5 12%", "10|real; 2.5|real; 0.12|real", ""},
		{"12 007", "12|text; 007|text", ""},
		{"1 12345678901234567890", "1|text; 12345678901234567890|text", ""},
		{"+4915112345678 5", "+4915112345678|text; 5|text", ""},
		{"+5 -3", "5|integer; -3|integer", ""},
		{"536365 536366 C536379", "536365|integer; 536366|integer; C536379|text", "text among its numbers"},
		{"1 n/a #DIV/0!", "1|integer; |null; |null", `NULL for "n/a" in row 3, and 1 more`},
		{"NA DE -", "NA|text; DE|text; -|text", ""},
		{"North NORTH North. North", "North|text; NORTH|text", `"North" is also "NORTH" in row 3, and 1 more`},
		{"-1,5 0,125 -0", "-1.5|real; 0.125|real; 0|real", ""},
		{"TRUE false", "1|integer; 0|integer", ""},
		{"$5 €6", "5|integer; 6|integer", "mixes currencies"},
		{"1.234 2.500", "1.234|text; 2.500|text", "the decimal mark is unclear"},
		{"1.234 " + strings.Repeat("7 ", 300) + "2,5", "1234|real", ""},
		{"01/02/2024 03/04/2024", "01/02/2024|text; 03/04/2024|text", "order of day and month is unclear"},
		{"2024-03-09T14:30 1850-01-01 2024-03-10", "2024-03-09 14:30:00|text; 1850-01-01|text; 2024-03-10|text", ""},
		{"9:05 26:30", "09:05:00|text; 26:30:00|text", ""},
		{"=1+1 a|b", `=1+1|text; a\|b|text`, ""},
	} {
		text := "k;v\n"
		for value := range strings.FieldsSeq(tc.values) {
			text += "x;" + value + "\n"
		}
		sql := fmt.Sprint("select v, typeof(v) from data limit ", strings.Count(tc.want, ";")+1)
		start(t, standard, sdktest.Files{"a.csv": text}).check("a.csv", sql, tc.want, tc.note)
	}
}

func TestQueries(t *testing.T) {
	c := start(t, standard, sdktest.Files{"a.csv": sales, "b.csv": "Item,Weight,Count\nTea,\"1,200 kg\",7\nJam,3 kg,2\n"})
	c.check("a.csv", "select rowid, Name from DATA where Name like 'MÜ%'; -- one", "2|Müller", "")
	c.check("a.csv", "select median(Amount), 0.1 + 0.2, x'00ff' from data", "622.375|0.3|x'00ff'", "")
	c.check("a.csv", "select sum(Amount) over (order by rowid rows 1 preceding) from data", "1234.5; -765.5; -1989.75; 15011", "")
	c.check("a.csv", "select count(*) from data a join data b using (Region)", "8", "")
	c.check("a.csv", "select count(*) from data natural join (select 'Dan' as Name)", "1", "")
	c.check("a.csv", "select group_concat(name) from pragma_table_info('data')", "Region,Name,Zip,Amount,Date", "")
	c.check("a.csv", "select name from sqlite_master", "data", "")
	c.check("a.csv", "select * from data where Amount > 1e9", "", "(no rows)")
	c.check("b.csv", "select sum(Count) / 2 from data", "4", "whole numbers")
	c.fails("b.csv", "select sum(Weight) from data", sdk.InvalidArgument, `sum() was given "1,200 kg"`)
	c.fails("a.csv", `select "Revenue" from data`, sdk.InvalidArgument, `"data" ("Region", "Name", "Zip", "Amount", "Date")`)
	c.fails("a.csv", "select * from a", sdk.InvalidArgument, "no such table: a")
}

func TestFilesThatHoldNoTable(t *testing.T) {
	c := start(t, standard, sdktest.Files{"empty.csv": "\n", "zip.csv": "PK\x03\x04abc", "open.csv": "a,b\n\"1,2\n", "a.docx": "x", "bad.xlsx": "x"})
	c.fails("empty.csv", "select 1", sdk.InvalidArgument, "is empty")
	c.fails("zip.csv", "select 1", sdk.Unsupported, "binary")
	c.fails("open.csv", "select 1", sdk.Unsupported, "line 2")
	c.fails("a.docx", "select 1", sdk.Unsupported, "not a workbook")
	c.fails("bad.xlsx", "select 1", sdk.Unsupported, "")
	c.fails("missing.csv", "select 1", sdk.NotFound, "")
}

func TestAQueryOnlyReads(t *testing.T) {
	c := start(t, standard, sdktest.Files{"a.csv": sales})
	for _, sql := range []string{
		"attach 'DIR/made.db' as x", "vacuum into 'DIR/made.db'", "vacuum", "select 1; attach 'DIR/made.db' as x", "select 1; select 2",
		"delete from data", "with x as (select 1) insert into data (Name) select * from x", "create table t (a)", "drop table data", "begin",
		"pragma temp_store = file", "pragma temp_store_directory = 'DIR'", "select readfile('DIR/a.csv')", "select writefile('DIR/made.db', 'x')",
		"select load_extension('DIR/a.csv')", "", "-- nothing",
	} {
		c.fails("a.csv", strings.ReplaceAll(sql, "DIR", c.Dir), sdk.InvalidArgument, "sql")
	}
	if entries, _ := os.ReadDir(c.Dir); len(entries) != 1 || c.File("a.csv") != sales {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestAQueryIsBounded(t *testing.T) {
	const endless = "with recursive n(i) as (select 1 union all select i + 1 from n) "
	files := sdktest.Files{"a.csv": sales}
	start(t, limits{50 * time.Millisecond, standard.memory}, files).fails("a.csv", endless+"select count(*) from n", sdk.Timeout, "was stopped")

	c := start(t, limits{standard.time, 8 << 20}, files)
	c.fails("a.csv", endless+"select zeroblob(9999) || i from n order by 1", sdk.TooLarge, "more than 8 MB of memory")
	c.fails("a.csv", "select randomblob(1e9)", sdk.TooLarge, "a value of more than")
	if rows, notes := c.ask("a.csv", endless+"select i from n"); !strings.HasSuffix(rows, "; 200") || !strings.Contains(notes, "limit of 200 rows") {
		t.Errorf("an endless result ends with %s\n%s", rows, notes)
	}
	if rows, notes := c.ask("a.csv", endless+"select printf('%999d', i) from n"); len(rows) > c.Limits.MaxOutputChars || !strings.Contains(notes, "to fit the reply") {
		t.Errorf("a wide result has %d characters\n%s", len(rows), notes)
	}
}
